// The C API's vector calls that compare, pick, merge or quantise elements.
#pragma once

#include "../ascendc/vector_fused.h"
#include "arithmetic.h"

constexpr int ASC_C_API_MRGSORT_ELEMENT_LEN = 4;
constexpr int ASC_VDEQ_SIZE = 16;

// With no destination, the bits go to the compare register.
#define PEMSIM_COMPARE(mode)                              \
  template <class... Arguments>                           \
  PEMSIM_INLINE void asc_##mode(Arguments... arguments) { \
    if constexpr (sizeof...(Arguments) == 9) {            \
      vcmp_##mode(arguments...);                          \
    } else {                                              \
      vcmpv_##mode(arguments...);                         \
    }                                                     \
  }                                                       \
  PEMSIM_WITH_SYNC(asc_##mode)                            \
  PEMSIM_SAME(asc_##mode##_scalar, vcmpvs_##mode)
PEMSIM_COMPARE(lt)
PEMSIM_COMPARE(gt)
PEMSIM_COMPARE(eq)
PEMSIM_COMPARE(le)
PEMSIM_COMPARE(ge)
PEMSIM_COMPARE(ne)
#undef PEMSIM_COMPARE

// Every repeat picks by the compare register.
template <class T, class... Strides, pemsim::If<sizeof...(Strides) == 6> = 0>
PEMSIM_INLINE void asc_select(T* dst, const T* src0, const T* src1, uint8_t repeats, Strides... strides) {
  vsel(dst, src0, src1, repeats, strides...);
}
template <class T>
PEMSIM_INLINE void asc_select(T* dst, const T* src0, const T* src1, uint32_t count) {
  const pemsim::CountedMask mask(count);
  vsel(dst, src0, src1, 1, 1, 1, 1, 8, 8, 8);
}
PEMSIM_WITH_SYNC(asc_select)

// Offsets count bytes from `src`.
template <class T>
PEMSIM_INLINE void asc_gather(T* dst, const T* src, const uint32_t* offsets, uint16_t dst_repeat,
                              uint8_t repeats) {
  vgather(dst, offsets, pemsim::Raw(src), dst_repeat, repeats);
}
template <class T>
PEMSIM_INLINE void asc_gather(T* dst, const T* src, const uint32_t* offsets, uint32_t count) {
  AscendC::Gather(pemsim::RawTensor<T>(dst), pemsim::RawTensor<T>(src), pemsim::RawTensor<uint32_t>(offsets),
                  0, count);
}
PEMSIM_WITH_SYNC(asc_gather)

template <class T>
PEMSIM_INLINE void asc_gather_datablock(T* dst, const T* src, const uint32_t* offsets, uint16_t dst_repeat,
                                        uint8_t dst_block, uint8_t repeats) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kVgatherBlocks, T>(
      pemsim::Raw(dst), pemsim::Raw(src), pemsim::Raw(offsets), repeats, dst_block, dst_repeat);
}
PEMSIM_WITH_SYNC(asc_gather_datablock)

// Keeps the elements whose bits are set.
template <class T>
PEMSIM_INLINE void asc_reduce(T* dst, const T* src, const T* bits, uint16_t repeats, uint8_t src_block,
                              uint8_t pattern, uint16_t src_repeat, uint8_t bits_repeat) {
  vreducev2(dst, src, bits, repeats, src_block, pattern, src_repeat, bits_repeat);
}
template <class T>
PEMSIM_INLINE void asc_reduce(T* dst, const T* src, const T* bits, uint32_t count) {
  const pemsim::CountedMask mask(count);
  vreducev2(dst, src, bits, 1, 1, 0, 8, 0);
}
PEMSIM_WITH_SYNC(asc_reduce)
PEMSIM_INLINE int64_t asc_get_rsvd_count() { return static_cast<int64_t>(get_rsvd_cnt()); }

template <class T>
PEMSIM_INLINE void asc_get_reduce_max_cnt(T& value, uint32_t& index) {
  const uint64_t extreme = get_max_min_cnt();
  value = pemsim::FromBits<T>(extreme);
  index = extreme >> 32;
}
template <class T>
PEMSIM_INLINE void asc_get_reduce_min_cnt(T& value, uint32_t& index) {
  asc_get_reduce_max_cnt(value, index);
}

template <class T>
PEMSIM_INLINE void asc_mrgsort4(T* dst, T* const* src, uint8_t repeats, uint16_t length0, uint16_t length1,
                                uint16_t length2, uint16_t length3, bool stops, uint8_t valid) {
  using pemsim::RawTensor;
  const uint16_t lengths[] = {length0, length1, length2, length3};
  AscendC::MrgSort<T>(
      RawTensor<T>(dst),
      {RawTensor<T>(src[0]), RawTensor<T>(src[1]), RawTensor<T>(src[2]), RawTensor<T>(src[3])},
      AscendC::MrgSort4Info(lengths, stops, valid, repeats));
}
PEMSIM_WITH_SYNC(asc_mrgsort4)
PEMSIM_INLINE void asc_get_vms4_sr(uint16_t* taken) {
  AscendC::GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
}

template <class T>
PEMSIM_INLINE void asc_set_va_reg(ub_addr8_t list, T* const* blocks) {
  set_va_reg_sb(list, reinterpret_cast<const uint64_t*>(blocks));
}
PEMSIM_SAME(asc_transto5hd_b8, scatter_vnchwconv_b8)
PEMSIM_SAME(asc_transto5hd_b16, scatter_vnchwconv_b16)
PEMSIM_SAME(asc_transto5hd_b32, scatter_vnchwconv_b32)

PEMSIM_INLINE void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }
PEMSIM_INLINE void asc_set_deq_scale(float scale, int16_t offset, bool is_signed) {
  AscendC::SetDeqScale(scale, offset, is_signed);
}
PEMSIM_INLINE void asc_set_deq_scale(uint64_t* table, float* scales, int16_t* offsets, bool* are_signed) {
  AscendC::SetDeqScale(pemsim::RawTensor<uint64_t>(table), AscendC::VdeqInfo(scales, offsets, are_signed));
}

#define PEMSIM_DEQUANTIZE(name, by_lane, high) \
  PEMSIM_ONE_SOURCE(name, pemsim::kDequantize<T>, T, int16_t, pemsim::DequantizeArgument<T>(by_lane, high))
PEMSIM_DEQUANTIZE(asc_deq_int162b8_h, false, true)
PEMSIM_DEQUANTIZE(asc_deq_int162b8_l, false, false)
PEMSIM_DEQUANTIZE(asc_vdeq_int162b8_h, true, true)
PEMSIM_DEQUANTIZE(asc_vdeq_int162b8_l, true, false)
#undef PEMSIM_DEQUANTIZE
PEMSIM_ONE_SOURCE(asc_deq_int322half, pemsim::kDequantize<half>, half, int32_t, 0)
