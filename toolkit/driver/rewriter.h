// Turns preprocessed Ascend C into plain C++, keeping every token on its line.
//
// `k<<<a, b, c>>>(x)` becomes `(Configure(a, b, c), k(x))`, so the compiler itself picks among templates and
// overloads. On the host, a kernel's body becomes a call that queues it under its mangled name. On the
// device, the body first reads its parameters from the launch frame.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace pemsim {

struct RewriteOptions {
  std::string default_cores;  // As the arguments of __mix__, for kernels that declare none.
  // Counted from 1 at the last parameter, for kernels that mark none. With 0, they have no workspace.
  size_t workspace_from_end = 0;
  bool workspace_by_name = false;    // Failing that, in a source that uses Matmul, it is the one named so.
  bool argument_records = false;     // Whether device code holds those of pemsim/argument_record.h.
  bool tiling_key_argument = false;  // Whether each launch also passes that of ICPU_SET_TILING_KEY.
  bool launchers = false;            // Whether the host gets aclrtlaunch_<kernel> functions.
};

struct Rewritten {
  std::string text;
  std::set<std::string> files;  // Every file that the source includes, and itself.
  bool changed = false;         // False for ordinary C++.
  bool has_device_code = false;
  bool has_kernels = false;
  bool may_use_cube = false;  // Some kernel is not declared to run on vector cores alone.
  bool is_cube_only =
      false;  // Some kernel is declared for cube cores alone, and each other for one kind too.
};

// What is malformed is left as it is, for the compiler to report.
Rewritten RewriteForHost(std::string_view preprocessed, const std::string& bundle_symbol,
                         const RewriteOptions& options = {});
Rewritten RewriteForDevice(std::string_view preprocessed, const RewriteOptions& options = {});

}  // namespace pemsim
