// Reading tiling data from global memory.
#pragma once

#include "../builtins.h"

#define REGISTER_TILING_DEFAULT(...) using TilingNamedByRegisterTilingDefault [[maybe_unused]] = __VA_ARGS__
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) Struct name = ::pemsim::ReadTiling<Struct>(pointer)
#define GET_TILING_DATA(name, pointer) \
  GET_TILING_DATA_WITH_STRUCT(TilingNamedByRegisterTilingDefault, name, pointer)
#define GET_TILING_DATA_MEMBER(Struct, member, name, pointer) \
  auto name = reinterpret_cast<const Struct*>(pointer)->member
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, pointer) \
  const Struct* name = reinterpret_cast<const Struct*>(pointer)
#define COPY_TILING_WITH_STRUCT(Struct, pointer, name)             \
  const Struct name##Copy = ::pemsim::ReadTiling<Struct>(pointer); \
  const Struct* name = &name##Copy
#define COPY_TILING_WITH_ARRAY(Element, count, pointer, name) \
  Element name##Copy[count];                                  \
  __builtin_memcpy(name##Copy, pointer, sizeof name##Copy);   \
  const auto* name = &name##Copy
// The host's tiling says how many bytes there are, so these have nothing to add.
#define REGISTER_TILING_FOR_TILINGKEY(expression, ...) static_assert(sizeof(__VA_ARGS__) > 0)
#define REGISTER_NONE_TILING

// A kernel is built for one tiling key, by its operator project or with -DTILING_KEY_VAR=N. The CPU
// debugger's launches pass theirs.
#if defined(ASCENDC_CPU_DEBUG) && !defined(TILING_KEY_VAR)
#define TILING_KEY_IS(key) (__pemsim_tiling_key == (key))
#else
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#endif
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
// Only an operator project's build reads this.
#define KERNEL_TASK_TYPE(key, type)

namespace pemsim {

template <class Struct>
PEMSIM_INLINE Struct ReadTiling(const void* pointer) {
  return *static_cast<const Struct*>(pointer);
}

}  // namespace pemsim
