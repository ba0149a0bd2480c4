// The C API's copies to, from and within UB. A `size` counts bytes.
#pragma once

#include "control.h"

#define PEMSIM_COPY(name, intrinsic)                                                                      \
  PEMSIM_INLINE void name(void* dst, const void* src, uint16_t bursts, uint16_t blocks, uint16_t src_gap, \
                          uint16_t dst_gap) {                                                             \
    intrinsic(dst, src, 0, bursts, blocks, src_gap, dst_gap);                                             \
  }                                                                                                       \
  PEMSIM_INLINE void name(void* dst, const void* src, uint32_t size) {                                    \
    if (size % AscendC::ONE_BLK_SIZE != 0)                                                                \
      pemsim::Unsupported(#name ": the size must be a multiple of 32 bytes");                             \
    name(dst, src, 1, size / AscendC::ONE_BLK_SIZE, 0, 0);                                                \
  }                                                                                                       \
  PEMSIM_WITH_SYNC(name)
PEMSIM_COPY(asc_copy_gm2ub, copy_gm_to_ubuf)
PEMSIM_COPY(asc_copy_ub2gm, copy_ubuf_to_gm)
PEMSIM_COPY(asc_copy_ub2ub, copy_ubuf_to_ubuf)

// The documents count the gap in global memory in blocks here, and in bytes for the same instruction
// elsewhere.
#define PEMSIM_PADDED_COPY(name, opcode, global_gap)                                                    \
  template <class T>                                                                                    \
  PEMSIM_INLINE void name(T* dst, const T* src, uint16_t bursts, uint32_t bytes, uint8_t left,          \
                          uint8_t right, uint32_t src_gap, uint32_t dst_gap) {                          \
    if (bursts > 1 && (global_gap) != 0)                                                                \
      pemsim::Unsupported(#name ": a gap in global memory is not supported");                           \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T>(pemsim::Raw(dst), pemsim::Raw(src), bursts, bytes, \
                                                     src_gap, dst_gap, left, right);                    \
  }                                                                                                     \
  template <class T>                                                                                    \
  PEMSIM_INLINE void name(T* dst, const T* src, uint32_t size) {                                        \
    name(dst, src, 1, size, 0, 0, 0, 0);                                                                \
  }                                                                                                     \
  PEMSIM_WITH_SYNC(name)
PEMSIM_PADDED_COPY(asc_copy_gm2ub_align, kGmToUbPadded, src_gap)
PEMSIM_PADDED_COPY(asc_copy_ub2gm_align, kUbToGmPadded, dst_gap)
#undef PEMSIM_PADDED_COPY

template <class T>
PEMSIM_INLINE void asc_set_copy_pad_val(T value) {
  set_mov_pad_val(pemsim::BitsOf(value));
}
