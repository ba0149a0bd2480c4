// The C API's calls for cube cores. Each is an intrinsic without its `sid`.
#pragma once

#include "../ascendc/cube_intrinsics.h"
#include "copies.h"

PEMSIM_COPY(asc_copy_l12gm, copy_cbuf_to_gm)

// With two pointers of one type, six arguments also fit the 2D load. The documents tell the two apart only by
// whether the pointers are void.
template <class T, pemsim::If<!__is_same(T, void)> = 0>
PEMSIM_INLINE void asc_copy_gm2l1(T* dst, T* src, uint16_t start, uint8_t repeats, uint16_t src_stride,
                                  uint16_t dst_gap) {
  load_gm_to_cbuf(dst, src, start, repeats, src_stride, dst_gap, 0);
}
PEMSIM_COPY(asc_copy_gm2l1, copy_gm_to_cbuf)

template <class T, class... Fields>
PEMSIM_INLINE void asc_copy_gm2l1_nd2nz(T* dst, const T* src, Fields... fields) {
  AscendC::DataCopy(pemsim::RawTensor<T, pemsim::TPosition::A1>(dst), pemsim::RawGlobal<T>(src),
                    AscendC::Nd2NzParams(fields...));
}
PEMSIM_WITH_SYNC(asc_copy_gm2l1_nd2nz)

#define PEMSIM_LOAD(name, intrinsic, ...)                                                             \
  template <class T>                                                                                  \
  PEMSIM_INLINE void name(T* dst, const T* src, uint16_t start, uint8_t repeats, uint16_t src_stride, \
                          uint16_t dst_gap) {                                                         \
    intrinsic(dst, src, start, repeats, src_stride, dst_gap, __VA_ARGS__);                            \
  }                                                                                                   \
  PEMSIM_WITH_SYNC(name)
PEMSIM_LOAD(asc_copy_gm2l0a, load_gm_to_ca, 0)
PEMSIM_LOAD(asc_copy_gm2l0b, load_gm_to_cb, 0)
PEMSIM_LOAD(asc_copy_l12l0a, load_cbuf_to_ca, 0, false, 0)
PEMSIM_LOAD(asc_copy_l12l0b, load_cbuf_to_cb, 0, false, 0)
#undef PEMSIM_LOAD
PEMSIM_SAME(asc_copy_l12l0a_trans, load_cbuf_to_ca_transpose)
PEMSIM_SAME(asc_copy_l12l0b_trans, load_cbuf_to_cb_transpose)

union asc_fill_value_config {
  uint64_t config = 0;
  struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15;
  };
};

// `value` is a half, or the bits of 4 bytes.
#define PEMSIM_FILL(name, opcode)                                                                        \
  template <class T, class Value>                                                                        \
  PEMSIM_INLINE void name(T* dst, Value value, const asc_fill_value_config& config) {                    \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, Value>(pemsim::Raw(dst), pemsim::BitsOf(value),        \
                                                         config.repeat, config.blk_num, config.dst_gap); \
  }                                                                                                      \
  PEMSIM_WITH_SYNC(name)
PEMSIM_FILL(asc_fill_l1, kFillL1)
PEMSIM_FILL(asc_fill_l0a, kFillL0A)
PEMSIM_FILL(asc_fill_l0b, kFillL0B)
#undef PEMSIM_FILL

PEMSIM_SAME(asc_mmad, mad)
PEMSIM_SAME(asc_mmad_s4, mad)
PEMSIM_INLINE void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
PEMSIM_INLINE void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
PEMSIM_INLINE void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }

PEMSIM_INLINE void asc_set_l0c_copy_params(uint16_t matrices, uint16_t src_stride, uint16_t dst_stride) {
  AscendC::SetFixpipeNz2ndFlag(matrices, src_stride, dst_stride);
}
PEMSIM_INLINE void asc_set_l0c_copy_prequant(uint64_t config) { set_quant_pre(config); }

#define PEMSIM_FIXPIPE(name, intrinsic)                             \
  template <class T, class U, class... Fields>                      \
  PEMSIM_INLINE void name(T* dst, const U* src, Fields... fields) { \
    intrinsic(dst, src, 0, fields...);                              \
  }                                                                 \
  PEMSIM_WITH_SYNC(name)
PEMSIM_FIXPIPE(asc_copy_l0c2gm, copy_matrix_cc_to_gm)
PEMSIM_FIXPIPE(asc_copy_l0c2l1, copy_matrix_cc_to_cbuf)
#undef PEMSIM_FIXPIPE
