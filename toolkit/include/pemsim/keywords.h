// Ascend C's keywords. `pemsim cc` includes this before every source file, so it must compile as C++11 and
// declare nothing but macros and names in namespace pemsim.
#pragma once

// Libraries that also serve ordinary compilers test this.
#ifndef __CCE__
#define __CCE__ 1
#endif

// Marks that outlast preprocessing. The compiler's plug-in makes attributes of them.
#define __global__ __pemsim_kernel
#define __aicore__ __pemsim_device
#define __mix__(cube, vector) __pemsim_cores(cube, vector)
#define __kfc_workspace__ __pemsim_workspace
// The last number says that a card gives these no cross-core flags.
#define __vector__ __pemsim_cores(0, 1, 0)
#define __cube__ __pemsim_cores(1, 0, 0)

// An instruction takes the space of an operand from its own kind, so pointers need not carry one. In a device
// pass the words stay, for the plug-in to check and to drop.
#ifndef __PEMSIM_DEVICE__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#endif
#define GM_ADDR __gm__ uint8_t*

#define __tiling_data_ptr__
#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __host__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
// Each core has its own copy of every variable.
#define __BLOCK_LOCAL__
#define __block_local__
#define __schedmode__(mode)
#define __forceinline__ inline __attribute__((always_inline))

// Library code is inlined even at -O0, so that debug information ties it to the line that called it.
#define PEMSIM_INLINE inline __attribute__((always_inline))
// Some of such a function's arguments must be constants. The compiler's plug-in knows it by its section.
#define PEMSIM_FOLDED PEMSIM_INLINE __attribute__((section(".text.pemsim_folded")))

#ifdef __cplusplus
#ifdef ASCENDC_CPU_DEBUG
// That of ICPU_SET_TILING_KEY. Each launch passes it on.
extern "C" {
__attribute__((weak)) __UINT64_TYPE__ __pemsim_tiling_key;
}
#endif

#include "launch_conversions.h"
#ifdef __PEMSIM_DEVICE__
#include "device_entry.h"
#else
#include "host_entry.h"
#endif
#endif
