// The compiler's own functions for the cube core, on raw pointers.
#pragma once

#include "copy_layouts.h"
#include "fixpipe.h"
#include "intrinsics.h"
#include "load_3d.h"

// Kernels use `inc` and `dec` as names of their own, and <iostream> has a `dec`, so only the first is here.
enum addr_cal_mode_t : uint8_t { inc };
enum pad_t : uint8_t { PAD_NONE };

PEMSIM_INLINE void copy_gm_to_cbuf(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts,
                                   uint16_t blocks, uint16_t src_gap, uint16_t dst_gap,
                                   pad_t /*padding*/ = PAD_NONE) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kGmToL1>(pemsim::Raw(dst), pemsim::Raw(src), bursts, blocks, src_gap,
                                                 dst_gap);
}

#define PEMSIM_RAW_ND2NZ(suffix, T)                                                                    \
  template <class... Fields>                                                                           \
  PEMSIM_INLINE void copy_gm_to_cbuf_multi_nd2nz_##suffix(void* dst, const void* src, uint8_t /*sid*/, \
                                                          Fields... fields) {                          \
    AscendC::DataCopy(pemsim::RawTensor<T, pemsim::TPosition::A1>(dst), pemsim::RawGlobal<T>(src),     \
                      AscendC::Nd2NzParams(fields...));                                                \
  }
PEMSIM_RAW_ND2NZ(b8, int8_t)
PEMSIM_RAW_ND2NZ(b16, half)
PEMSIM_RAW_ND2NZ(b32s, float)
#undef PEMSIM_RAW_ND2NZ

#define PEMSIM_RAW_LOAD(name, opcode)                                                                    \
  template <class T>                                                                                     \
  PEMSIM_INLINE void name(T* dst, const void* src, uint16_t start, uint8_t repeats, uint16_t src_stride, \
                          uint16_t dst_gap, uint8_t sid, bool transposes, uint8_t descends) {            \
    pemsim::EmitLoad<pemsim::Opcode::opcode, T>(                                                         \
        pemsim::Raw(dst), pemsim::Raw(src),                                                              \
        AscendC::LoadData2DParams(start, repeats, src_stride, sid, dst_gap, transposes, descends));      \
  }
#define PEMSIM_RAW_LOAD_FROM_GM(name, opcode)                                                            \
  template <class T>                                                                                     \
  PEMSIM_INLINE void name(T* dst, const void* src, uint16_t start, uint8_t repeats, uint16_t src_stride, \
                          uint16_t dst_gap, uint8_t sid, uint8_t descends = 0) {                         \
    pemsim::EmitLoad<pemsim::Opcode::opcode, T>(                                                         \
        pemsim::Raw(dst), pemsim::Raw(src),                                                              \
        AscendC::LoadData2DParams(start, repeats, src_stride, sid, dst_gap, false, descends));           \
  }
#define PEMSIM_RAW_LOAD_SQUARES(name, opcode)                                                            \
  template <class T>                                                                                     \
  PEMSIM_INLINE void name(T* dst, const void* src, uint16_t start, uint8_t repeats, uint16_t src_stride, \
                          uint16_t dst_gap, uint8_t descends, uint16_t fractal_gap) {                    \
    pemsim::EmitLoad<pemsim::Opcode::opcode, T>(                                                         \
        pemsim::Raw(dst), pemsim::Raw(src),                                                              \
        AscendC::LoadData2dTransposeParams(start, repeats, src_stride, dst_gap, fractal_gap, descends)); \
  }
PEMSIM_RAW_LOAD(load_cbuf_to_ca, kL1ToL0A)
PEMSIM_RAW_LOAD(load_cbuf_to_cb, kL1ToL0B)
PEMSIM_RAW_LOAD_FROM_GM(load_gm_to_ca, kGmToL0A)
PEMSIM_RAW_LOAD_FROM_GM(load_gm_to_cb, kGmToL0B)
PEMSIM_RAW_LOAD_FROM_GM(load_gm_to_cbuf, kGmToL1Fractals)
PEMSIM_RAW_LOAD_SQUARES(load_cbuf_to_ca_transpose, kL1ToL0ASquares)
PEMSIM_RAW_LOAD_SQUARES(load_cbuf_to_cb_transpose, kL1ToL0BSquares)
#undef PEMSIM_RAW_LOAD
#undef PEMSIM_RAW_LOAD_FROM_GM
#undef PEMSIM_RAW_LOAD_SQUARES

// With `converts`, a bias of half becomes float.
template <class T>
PEMSIM_INLINE void copy_cbuf_to_bt(uint64_t dst, const T* src, uint16_t converts, uint16_t bursts,
                                   uint16_t length, uint16_t src_gap, uint16_t dst_gap) {
  using pemsim::TPosition;
  const AscendC::DataCopyParams params(bursts, length, src_gap, dst_gap);
  const AscendC::LocalTensor<float> table(TPosition::C2, dst, 0);
  if (converts != 0) return DataCopy(table, pemsim::RawTensor<half, TPosition::C1>(src), params);
  DataCopy(table.ReinterpretCast<T>(), pemsim::RawTensor<T, TPosition::C1>(src), params);
}

PEMSIM_INLINE void copy_cbuf_to_fbuf(void* dst, const void* src, uint16_t bursts, uint16_t length,
                                     uint16_t src_gap, uint16_t dst_gap) {
  DataCopy(pemsim::RawTensor<uint64_t, pemsim::TPosition::C2PIPE2GM>(dst),
           pemsim::RawTensor<uint64_t, pemsim::TPosition::C1>(src),
           AscendC::DataCopyParams(bursts, length, src_gap, dst_gap));
}

// With `from_bias`, the high half of `dst` is the bias's address.
template <class T, class U>
PEMSIM_INLINE void mad(T* dst, const U* left, const U* right, uint16_t m, uint16_t k, uint16_t n,
                       uint8_t unit_flag, bool aligns_k, bool from_bias, bool clears) {
  using pemsim::RawTensor, pemsim::TPosition;
  AscendC::MmadParams params(m, n, k, unit_flag, from_bias, clears);
  params.kDirectionAlign = aligns_k;
  pemsim::EmitMmad(RawTensor<T, TPosition::CO1>(dst), RawTensor<U, TPosition::A2>(left),
                   RawTensor<U, TPosition::B2>(right), params, from_bias, pemsim::Raw(dst) >> 32);
}

// 16 bits each of the number of matrices, their stride in L0C, and their stride in the destination.
PEMSIM_INLINE void set_nd_para(uint64_t config) {
  AscendC::SetFixpipeNz2ndFlag(config, config >> 16, config >> 32);
}
PEMSIM_INLINE void set_quant_pre(uint64_t config) { AscendC::SetFixpipePreQuantFlag(config); }

#define PEMSIM_RAW_FIXPIPE(name, destination)                                                            \
  template <class T, class U>                                                                            \
  PEMSIM_INLINE void name(T* dst, const U* src, uint8_t /*sid*/, uint16_t n, uint16_t m,                 \
                          uint32_t dst_stride, uint16_t src_stride, uint8_t unit_flag,                   \
                          uint64_t quantization, uint8_t relu, bool splits_channels, bool row_major) {   \
    AscendC::DataCopyCO12DstParams params(n, m, dst_stride, src_stride,                                  \
                                          static_cast<QuantMode_t>(quantization), relu, splits_channels, \
                                          row_major);                                                    \
    params.unitFlag = unit_flag;                                                                         \
    pemsim::DrainAsSet(destination, pemsim::RawTensor<U, pemsim::TPosition::CO1>(src), params);          \
  }
PEMSIM_RAW_FIXPIPE(copy_matrix_cc_to_gm, pemsim::RawGlobal<T>(dst))
PEMSIM_RAW_FIXPIPE(copy_matrix_cc_to_cbuf, (pemsim::RawTensor<T, pemsim::TPosition::A1>(dst)))
#undef PEMSIM_RAW_FIXPIPE
