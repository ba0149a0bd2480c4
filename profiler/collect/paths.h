// The paths that data takes through the chip, each declared once.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sim/names.h"

// X(enumerator, name in metrics, from, to, the kind of core that has it). All cores share the first two.
#define PEMSIM_PATHS(X)                                             \
  X(kHbmToL2, "hbm_to_l2", "HBM", "L2", std::nullopt)               \
  X(kL2ToHbm, "l2_to_hbm", "L2", "HBM", std::nullopt)               \
  X(kL2ToUb, "l2_to_ub", "L2", "UB", CoreKind::kVector)             \
  X(kUbToL2, "ub_to_l2", "UB", "L2", CoreKind::kVector)             \
  X(kUbToUb, "ub_to_ub", "UB", "UB", CoreKind::kVector)             \
  X(kUbToVector, "ub_to_vector", "UB", "Vector", CoreKind::kVector) \
  X(kVectorToUb, "vector_to_ub", "Vector", "UB", CoreKind::kVector) \
  X(kL2ToL1, "l2_to_l1", "L2", "L1", CoreKind::kCube)               \
  X(kL1ToL2, "l1_to_l2", "L1", "L2", CoreKind::kCube)               \
  X(kL2ToL0A, "l2_to_l0a", "L2", "L0A", CoreKind::kCube)            \
  X(kL2ToL0B, "l2_to_l0b", "L2", "L0B", CoreKind::kCube)            \
  X(kL1ToL0A, "l1_to_l0a", "L1", "L0A", CoreKind::kCube)            \
  X(kL1ToL0B, "l1_to_l0b", "L1", "L0B", CoreKind::kCube)            \
  X(kL1ToBias, "l1_to_bt", "L1", "BT", CoreKind::kCube)             \
  X(kL1ToFixpipe, "l1_to_fb", "L1", "FB", CoreKind::kCube)          \
  X(kL0AToCube, "l0a_to_cube", "L0A", "Cube", CoreKind::kCube)      \
  X(kL0BToCube, "l0b_to_cube", "L0B", "Cube", CoreKind::kCube)      \
  X(kL0CToCube, "l0c_to_cube", "L0C", "Cube", CoreKind::kCube)      \
  X(kCubeToL0C, "cube_to_l0c", "Cube", "L0C", CoreKind::kCube)      \
  X(kL0CToL1, "l0c_to_l1", "L0C", "L1", CoreKind::kCube)            \
  X(kL0CToL2, "l0c_to_l2", "L0C", "L2", CoreKind::kCube)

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

  // Whether it carries a core's transfers to or from global memory.
  constexpr bool IsGlobal() const { return core && (from == "L2" || to == "L2"); }
};

#define PEMSIM_PATH_INFO(id, ...) PathInfo{DataPath::id, __VA_ARGS__},
#define PEMSIM_PATH_NAME(id, name, ...) std::string_view(name),
inline constexpr std::array kDataPaths = {PEMSIM_PATHS(PEMSIM_PATH_INFO)};
inline constexpr std::array kDataPathNames = {PEMSIM_PATHS(PEMSIM_PATH_NAME)};
#undef PEMSIM_PATH_INFO
#undef PEMSIM_PATH_NAME

template <class T>
using ByPath = std::array<T, kDataPaths.size()>;

}  // namespace pemsim
