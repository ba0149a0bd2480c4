// Ascend C's keywords. `pemsim cc` includes this before every source file, so it must compile as C++11 and
// declare nothing but macros and names in namespace pemsim.
#pragma once

// Libraries that also serve ordinary compilers test this.
#ifndef __CCE__
#define __CCE__ 1
#endif

// Marks that the driver finds after preprocessing, and removes.
#define __global__ __pemsim_kernel
#define __aicore__ __pemsim_device
#define __mix__(cube, vector) __pemsim_cores(cube, vector)
#define __kfc_workspace__ __pemsim_workspace
#define __vector__ __mix__(0, 1)
#define __cube__ __mix__(1, 0)

// An instruction takes the space of an operand from its own kind, so pointers need not carry one.
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define GM_ADDR __gm__ uint8_t*

#define __tiling_data_ptr__
#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __host__
#define __schedmode__(mode)
#define __forceinline__ inline __attribute__((always_inline))

// Library code is inlined even at -O0, so that debug information ties it to the line that called it.
#define PEMSIM_INLINE inline __attribute__((always_inline))

#ifdef __cplusplus
namespace pemsim {

// That of ICPU_SET_TILING_KEY.
PEMSIM_INLINE __UINT64_TYPE__& TilingKey() {
  static __UINT64_TYPE__ key;
  return key;
}

}  // namespace pemsim

#ifdef __PEMSIM_DEVICE__
#include "device_entry.h"
#else
#include "host_entry.h"
#endif
#endif
