// What the driver asks of its plug-in for clang, and what that finds in a source. Each passes as a file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

// What pemsim/keywords.h makes of Ascend C's keywords. The plug-in gives these words their meaning.
inline constexpr std::string_view kKernelMark = "__pemsim_kernel";
inline constexpr std::string_view kDeviceMark = "__pemsim_device";
inline constexpr std::string_view kCoresMark = "__pemsim_cores";

// The cores of one block, as the arguments of __mix__. With none of either, they are inferred from the code.
struct CoreMix {
  int32_t cubes = 0;
  int32_t vectors = 0;
  bool has_flags = true;  // Between cores. `__vector__` and `__cube__` kernels have none.

  bool is_declared() const { return cubes + vectors > 0; }
  bool operator==(const CoreMix& other) const { return cubes == other.cubes && vectors == other.vectors; }
};

inline constexpr CoreMix kVectorOnly{0, 1};
inline constexpr CoreMix kCubeOnly{1, 0};

// How a build's kernels take their arguments, and what is asked of them.
struct KernelConvention {
  CoreMix default_cores;  // For kernels that declare none.
  // Counted from 1 at the last parameter, for kernels that mark none. With 0, they have no workspace.
  size_t workspace_from_end = 0;
  bool workspace_by_name = false;    // Failing that, it is the first whose name starts so.
  bool tiling_key_argument = false;  // Whether each launch first passes that of ICPU_SET_TILING_KEY.
  std::string only_kernel;           // Unless empty, no kernel of another name can be launched.
};

struct FrontendRequest {
  enum class Task : uint8_t {
    kSurvey,  // Writes a SourceSurvey. It passes over function bodies and errors.
    kHost,    // Within clang's own compilation, makes each kernel's body a call that queues it.
    kDevice,  // Writes unoptimised Bitcode, in which each kernel reads its arguments from the launch frame.
  };
  enum class Rules : uint8_t { kErrors, kWarnings, kUnchecked };

  Task task = Task::kSurvey;
  KernelConvention convention;
  std::string output;
  std::string bundle_symbol;  // For the host.
  std::string toolkit;        // For the device: the folder whose code the language rules leave alone.
  Rules rules = Rules::kErrors;
  std::vector<std::string> library_folders;
  bool for_gdb = false;  // For the device, with -ggdb.
  // The text is a preamble, which holds no kernel, and clang writes it out for the task to start from.
  bool precompiles = false;
};

struct Bitcode {
  std::string bytes;                       // Empty if the source was not compiled for that kind of core.
  std::vector<std::string> uninitialized;  // Variables whose initialisers only the host runs.
};

struct KernelParameter {
  uint32_t offset = 0;  // Among the launch's arguments.
  uint32_t size = 0;
  uint32_t alignment = 1;
  uint32_t kind = 0;  // See pemsim/argument_record.h.
  bool is_reference = false;
};

struct KernelSignature {
  std::string name;  // Without its scope and its template arguments.
  std::string file;
  int32_t line = 0;
  bool is_template = false;  // If so, it has no symbol and no parameters.
  bool is_external = false;
  CoreMix cores;
  std::string body_type;  // The first KERNEL_TYPE_ constant in its body. Only a survey looks for one.
  std::string symbol;
  std::vector<KernelParameter> parameters;
  uint32_t argument_bytes = 0;
  int32_t workspace = -1;  // The place of that parameter.
};

struct SourceSurvey {
  struct Constant {
    std::string name;
    uint64_t value = 0;
  };

  std::string compiler;                  // With its version.
  std::vector<KernelSignature> kernels;  // Those that it defines.
  std::vector<std::string> structs;  // Those that it defines outside any function or class, with their scope.
  std::vector<Constant> constants;   // Its global integer constants whose names start with __pemsim_.
};

}  // namespace pemsim
