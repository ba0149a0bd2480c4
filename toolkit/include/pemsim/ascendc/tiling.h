// Reading tiling data from global memory.
#pragma once

#include "common.h"

#define REGISTER_TILING_DEFAULT(Struct) using TilingNamedByRegisterTilingDefault [[maybe_unused]] = Struct
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, pointer) Struct name = ::pemsim::ReadTiling<Struct>(pointer)
#define GET_TILING_DATA(name, pointer) \
  GET_TILING_DATA_WITH_STRUCT(TilingNamedByRegisterTilingDefault, name, pointer)

// A kernel is built for one tiling key: pass -DTILING_KEY_VAR=N.
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

namespace pemsim {

template <class Struct>
PEMSIM_INLINE Struct ReadTiling(const void* pointer) {
  return *static_cast<const Struct*>(pointer);
}

}  // namespace pemsim
