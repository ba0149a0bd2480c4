// The paths that data takes through the chip, each declared once.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "config/chip.h"
#include "sim/names.h"

// X(enumerator, name in metrics, from, to, the kind of core that has it, the key of its rate). All cores
// share the first two. A path with no key is the port of a unit, and has that unit's rate.
#define PEMSIM_PATHS(X)                                                               \
  X(kHbmToL2, "hbm_to_l2", "HBM", "L2", std::nullopt, nullptr)                        \
  X(kL2ToHbm, "l2_to_hbm", "L2", "HBM", std::nullopt, nullptr)                        \
  X(kL2ToUb, "l2_to_ub", "L2", "UB", CoreKind::kVector, &Chip::gm_to_ub_rate)         \
  X(kUbToL2, "ub_to_l2", "UB", "L2", CoreKind::kVector, &Chip::ub_to_gm_rate)         \
  X(kUbToUb, "ub_to_ub", "UB", "UB", CoreKind::kVector, &Chip::ub_to_ub_rate)         \
  X(kUbToVector, "ub_to_vector", "UB", "Vector", CoreKind::kVector, nullptr)          \
  X(kVectorToUb, "vector_to_ub", "Vector", "UB", CoreKind::kVector, nullptr)          \
  X(kL2ToL1, "l2_to_l1", "L2", "L1", CoreKind::kCube, &Chip::gm_to_l1_rate)           \
  X(kL1ToL2, "l1_to_l2", "L1", "L2", CoreKind::kCube, &Chip::l1_to_gm_rate)           \
  X(kL2ToL0A, "l2_to_l0a", "L2", "L0A", CoreKind::kCube, &Chip::gm_to_l0a_rate)       \
  X(kL2ToL0B, "l2_to_l0b", "L2", "L0B", CoreKind::kCube, &Chip::gm_to_l0b_rate)       \
  X(kL1ToL0A, "l1_to_l0a", "L1", "L0A", CoreKind::kCube, &Chip::l1_to_l0a_rate)       \
  X(kL1ToL0B, "l1_to_l0b", "L1", "L0B", CoreKind::kCube, &Chip::l1_to_l0b_rate)       \
  X(kL1ToBias, "l1_to_bt", "L1", "BT", CoreKind::kCube, &Chip::l1_to_bias_rate)       \
  X(kL1ToFixpipe, "l1_to_fb", "L1", "FB", CoreKind::kCube, &Chip::l1_to_fixpipe_rate) \
  X(kL0AToCube, "l0a_to_cube", "L0A", "Cube", CoreKind::kCube, nullptr)               \
  X(kL0BToCube, "l0b_to_cube", "L0B", "Cube", CoreKind::kCube, nullptr)               \
  X(kL0CToCube, "l0c_to_cube", "L0C", "Cube", CoreKind::kCube, nullptr)               \
  X(kCubeToL0C, "cube_to_l0c", "Cube", "L0C", CoreKind::kCube, nullptr)               \
  X(kL0CToL1, "l0c_to_l1", "L0C", "L1", CoreKind::kCube, &Chip::fixpipe_to_l1_rate)   \
  X(kL0CToL2, "l0c_to_l2", "L0C", "L2", CoreKind::kCube, &Chip::fixpipe_to_gm_rate)

namespace pemsim {

#define PEMSIM_ENUMERATOR(id, ...) id,
enum class DataPath : uint8_t { PEMSIM_PATHS(PEMSIM_ENUMERATOR) };
#undef PEMSIM_ENUMERATOR

struct PathInfo {
  DataPath id;
  std::string_view name;
  std::string_view from;
  std::string_view to;
  std::optional<CoreKind> core;
  double Chip::* rate;  // In bytes a cycle.

  // Whether it carries a core's transfers to or from global memory.
  constexpr bool IsGlobal() const { return core && (from == "L2" || to == "L2"); }
};

#define PEMSIM_PATH_INFO(id, ...) PathInfo{DataPath::id, __VA_ARGS__},
#define PEMSIM_PATH_NAME(id, name, ...) std::string_view(name),
inline constexpr std::array kDataPaths = {PEMSIM_PATHS(PEMSIM_PATH_INFO)};
inline constexpr std::array kDataPathNames = {PEMSIM_PATHS(PEMSIM_PATH_NAME)};
#undef PEMSIM_PATH_INFO
#undef PEMSIM_PATH_NAME

constexpr std::string_view NodeName(Space space) { return space == Space::kGm ? "L2" : Name(space); }

// The path of a transfer, by the Space that it reads and the one that it writes.
inline constexpr auto kPathBetween = [] {
  std::array<std::array<std::optional<DataPath>, kSpaceCount>, kSpaceCount> table{};
  for (size_t from = 0; from < kSpaceCount; ++from) {
    for (size_t to = 0; to < kSpaceCount; ++to) {
      for (const PathInfo& path : kDataPaths) {
        if (path.from == NodeName(static_cast<Space>(from)) && path.to == NodeName(static_cast<Space>(to)))
          table[from][to] = std::optional(path.id);
      }
    }
  }
  return table;
}();

template <class T>
using ByPath = std::array<T, kDataPaths.size()>;

}  // namespace pemsim
