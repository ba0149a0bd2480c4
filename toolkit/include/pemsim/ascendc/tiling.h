// Reading tiling data from global memory.
#pragma once

#include "common.h"

#define REGISTER_TILING_DEFAULT(Struct) using TilingNamedByRegisterTilingDefault [[maybe_unused]] = Struct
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
// Only an operator project's build reads this.
#define REGISTER_TILING_FOR_TILINGKEY(expression, Struct) static_assert(sizeof(Struct) > 0)

// A kernel is built for one tiling key: pass -DTILING_KEY_VAR=N.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

namespace pemsim {

template <class Struct>
PEMSIM_INLINE Struct ReadTiling(const void* pointer) {
  return *static_cast<const Struct*>(pointer);
}

}  // namespace pemsim
