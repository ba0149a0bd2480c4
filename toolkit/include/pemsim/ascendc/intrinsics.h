// The compiler's own functions, each one instruction on raw pointers.
#pragma once

#include "cross_core.h"
#include "no_effect.h"
#include "vector_compare.h"
#include "vector_gather.h"
#include "vector_sort.h"
#include "vector_transpose.h"

namespace pemsim {

PEMSIM_INLINE uint64_t Raw(const volatile void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

template <class T, TPosition kPosition = TPosition::VECCALC>
PEMSIM_INLINE AscendC::LocalTensor<T> RawTensor(const void* pointer) {
  return {kPosition, static_cast<uint32_t>(Raw(pointer)), 0};
}

template <class T>
PEMSIM_INLINE AscendC::GlobalTensor<T> RawGlobal(const void* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.address = Raw(pointer);
  return tensor;
}

// What set_va_reg_sb holds for scatter_vnchwconv: eight registers of 8 addresses, of which a list takes two.
inline uint64_t address_lists[64];

}  // namespace pemsim

PEMSIM_INLINE void set_mask_norm() { AscendC::SetMaskNorm(); }
PEMSIM_INLINE void set_mask_count() { AscendC::SetMaskCount(); }
PEMSIM_INLINE void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
PEMSIM_INLINE void set_atomic_none() { AscendC::DisableDmaAtomic(); }
#define PEMSIM_RAW_ATOMIC(name, operation)                                                                   \
  PEMSIM_INLINE void name() {                                                                                \
    pemsim::SetControl<pemsim::Control::kAtomicOperation>(static_cast<uint64_t>(pemsim::Atomic::operation)); \
  }
PEMSIM_RAW_ATOMIC(set_atomic_add, kAdd)
PEMSIM_RAW_ATOMIC(set_atomic_max, kMax)
PEMSIM_RAW_ATOMIC(set_atomic_min, kMin)
#undef PEMSIM_RAW_ATOMIC
PEMSIM_INLINE void set_atomic_bf16() { AscendC::SetAtomicType<bfloat16_t>(); }
PEMSIM_INLINE void set_atomic_s16() { AscendC::SetAtomicType<int16_t>(); }
PEMSIM_INLINE void set_atomic_s8() { AscendC::SetAtomicType<int8_t>(); }
PEMSIM_INLINE void set_atomic_f32() { AscendC::SetAtomicType<float>(); }
PEMSIM_INLINE void set_atomic_f16() { AscendC::SetAtomicType<half>(); }
PEMSIM_INLINE void set_atomic_s32() { AscendC::SetAtomicType<int32_t>(); }
PEMSIM_INLINE void set_padding(uint64_t bits) { pemsim::SetControl<pemsim::Control::kLoadPadding>(bits); }
PEMSIM_INLINE uint64_t get_rsvd_cnt() { return pemsim::ResultOf(pemsim::VectorResult::kKept); }
PEMSIM_INLINE uint64_t get_acc_val() { return pemsim::ResultOf(pemsim::VectorResult::kSum); }
PEMSIM_INLINE uint64_t get_max_min_cnt() { return pemsim::ResultOf(pemsim::VectorResult::kExtreme); }
PEMSIM_INLINE int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
PEMSIM_INLINE void set_deqscale(half scale) { AscendC::SetDeqScale(scale); }
PEMSIM_INLINE void set_mov_pad_val(uint64_t bits) { AscendC::SetPadValue(bits); }
PEMSIM_INLINE void set_cmpmask(const void* src) { pemsim::LoadCompareMask(pemsim::Raw(src)); }
PEMSIM_INLINE void get_cmpmask(void* dst) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kStoreCompareMask>(pemsim::Raw(dst));
}
PEMSIM_INLINE void dc_preload(const uint64_t* address, int64_t offset) {
  AscendC::DataCachePreload(pemsim::RawGlobal<uint64_t>(address), offset);
}
constexpr uint64_t get_imm(uint64_t value) { return value; }
constexpr uint64_t sbitset0(uint64_t bits, int index) { return bits & ~(uint64_t{1} << index); }
constexpr uint64_t sbitset1(uint64_t bits, int index) { return bits | uint64_t{1} << index; }

// The whole cache is flushed unless `entire` is 0.
template <class Extent, class Destination = int>
PEMSIM_INLINE void dcci(const volatile void* address, Extent entire, Destination /*destination*/ = {}) {
  if (static_cast<uint64_t>(entire) == 0)
    return pemsim::EmitMode<pemsim::Opcode::kFlushDcache, 0>(pemsim::Raw(address));
  pemsim::EmitMode<pemsim::Opcode::kFlushDcache, 1>(pemsim::Raw(address));
}
enum cache_line_t : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

// `config` has the mode from bit 4 and the flag from bit 8.
PEMSIM_FOLDED void ffts_cross_core_sync(pipe_t pipe, uint64_t config) {
  pemsim::EmitForPipes(pemsim::Opcode::kSetCrossCore, pipe, config >> 4 & 3, config >> 8);
}
PEMSIM_INLINE void wait_flag_dev(int64_t flag) { AscendC::CrossCoreWaitFlag(flag); }

#define PEMSIM_RAW_COPY(name, opcode)                                                                    \
  PEMSIM_INLINE void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, uint16_t blocks, \
                          uint16_t src_gap, uint16_t dst_gap) {                                          \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode>(pemsim::Raw(dst), pemsim::Raw(src), bursts, blocks,    \
                                                  src_gap, dst_gap);                                     \
  }
PEMSIM_RAW_COPY(copy_gm_to_ubuf, kGmToUb)
PEMSIM_RAW_COPY(copy_ubuf_to_gm, kUbToGm)
PEMSIM_RAW_COPY(copy_ubuf_to_ubuf, kUbToUb)
PEMSIM_RAW_COPY(copy_cbuf_to_gm, kL1ToGm)
#undef PEMSIM_RAW_COPY

#define PEMSIM_RAW_ALIGN(name, opcode, T)                                                               \
  PEMSIM_INLINE void name(void* dst, const void* src, uint8_t /*sid*/, uint16_t bursts, uint32_t bytes, \
                          uint8_t left, uint8_t right, uint32_t src_gap, uint32_t dst_gap) {            \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T>(pemsim::Raw(dst), pemsim::Raw(src), bursts, bytes, \
                                                     src_gap, dst_gap, left, right);                    \
  }
#define PEMSIM_RAW_ALIGNS(bits)                                                  \
  PEMSIM_RAW_ALIGN(copy_gm_to_ubuf_align_b##bits, kGmToUbPadded, uint##bits##_t) \
  PEMSIM_RAW_ALIGN(copy_ubuf_to_gm_align_b##bits, kUbToGmPadded, uint##bits##_t)
PEMSIM_RAW_ALIGNS(8)
PEMSIM_RAW_ALIGNS(16)
PEMSIM_RAW_ALIGNS(32)
#undef PEMSIM_RAW_ALIGN
#undef PEMSIM_RAW_ALIGNS

// Strides count blocks: first each operand's between blocks, then each operand's between repeats.
#define PEMSIM_RAW_BINARY(name, opcode)                                                                    \
  template <class T, class U>                                                                              \
  PEMSIM_INLINE void name(T* dst, const U* src0, const U* src1, uint8_t repeats, uint8_t dst_block,        \
                          uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat, \
                          uint8_t src1_repeat) {                                                           \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T, U>(                                                   \
        pemsim::Raw(dst), pemsim::Raw(src0), pemsim::Raw(src1), repeats,                                   \
        pemsim::PackStrides(dst_block, src0_block, src1_block),                                            \
        pemsim::PackStrides(dst_repeat, src0_repeat, src1_repeat));                                        \
  }
#define PEMSIM_RAW_WITH_SCALAR(name, opcode)                                                     \
  template <class T, class U>                                                                    \
  PEMSIM_INLINE void name(T* dst, const U* src, pemsim::Given<U> scalar, uint8_t repeats,        \
                          uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat,           \
                          uint16_t src_repeat) {                                                 \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T, U>(                                         \
        pemsim::Raw(dst), pemsim::Raw(src), pemsim::BitsOf(scalar), repeats,                     \
        pemsim::PackStrides(dst_block, src_block), pemsim::PackStrides(dst_repeat, src_repeat)); \
  }
#define PEMSIM_RAW_UNARY(name, opcode, rounding)                                                         \
  template <class T, class U>                                                                            \
  PEMSIM_INLINE void name(T* dst, const U* src, uint8_t repeats, uint16_t dst_block, uint16_t src_block, \
                          uint16_t dst_repeat, uint16_t src_repeat) {                                    \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T, U>(                                                 \
        pemsim::Raw(dst), pemsim::Raw(src), 0, repeats, pemsim::PackStrides(dst_block, src_block),       \
        pemsim::PackStrides(dst_repeat, src_repeat), pemsim::Rounding::rounding);                        \
  }
#define PEMSIM_RAW_REDUCE(name, opcode)                                                                      \
  template <class T, class Argument = int>                                                                   \
  PEMSIM_INLINE void name(T* dst, const T* src, uint8_t repeats, uint16_t dst_repeat, uint16_t src_block,    \
                          uint16_t src_repeat, Argument argument = {}) {                                     \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T>(pemsim::Raw(dst), pemsim::Raw(src), 0, repeats,         \
                                                     pemsim::PackStrides(0, src_block),                      \
                                                     pemsim::PackStrides(dst_repeat, src_repeat), argument); \
  }
// The last letter of a conversion's name is its rounding.
#define PEMSIM_RAW_CONVERT(name)                  \
  PEMSIM_RAW_UNARY(name, kVconv, kDefault)        \
  PEMSIM_RAW_UNARY(name##r, kVconv, kNearestEven) \
  PEMSIM_RAW_UNARY(name##f, kVconv, kDown)        \
  PEMSIM_RAW_UNARY(name##c, kVconv, kUp)          \
  PEMSIM_RAW_UNARY(name##a, kVconv, kNearestAway) PEMSIM_RAW_UNARY(name##z, kVconv, kTowardZero)

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

PEMSIM_RAW_BINARY(vadd, kVadd)
PEMSIM_RAW_BINARY(vsub, kVsub)
PEMSIM_RAW_BINARY(vmul, kVmul)
PEMSIM_RAW_BINARY(vdiv, kVdiv)
PEMSIM_RAW_BINARY(vmax, kVmax)
PEMSIM_RAW_BINARY(vmin, kVmin)
PEMSIM_RAW_BINARY(vand, kVand)
PEMSIM_RAW_BINARY(vor, kVor)
PEMSIM_RAW_BINARY(vmla, kVmla)
PEMSIM_RAW_BINARY(vmadd, kVmadd)
PEMSIM_RAW_WITH_SCALAR(vadds, kVadds)
PEMSIM_RAW_WITH_SCALAR(vmuls, kVmuls)
PEMSIM_RAW_WITH_SCALAR(vmaxs, kVmaxs)
PEMSIM_RAW_WITH_SCALAR(vmins, kVmins)
PEMSIM_RAW_WITH_SCALAR(vlrelu, kVlrelu)
PEMSIM_RAW_WITH_SCALAR(vaxpy, kVaxpy)
PEMSIM_RAW_WITH_SCALAR(vshl, kVshl)
PEMSIM_RAW_UNARY(vabs, kVabs, kDefault)
PEMSIM_RAW_UNARY(vexp, kVexp, kDefault)
PEMSIM_RAW_UNARY(vln, kVln, kDefault)
PEMSIM_RAW_UNARY(vrec, kVrec, kDefault)
PEMSIM_RAW_UNARY(vrelu, kVrelu, kDefault)
PEMSIM_RAW_UNARY(vrsqrt, kVrsqrt, kDefault)
PEMSIM_RAW_UNARY(vsqrt, kVsqrt, kDefault)
PEMSIM_RAW_UNARY(vnot, kVnot, kDefault)
PEMSIM_RAW_UNARY(vcopy, kVcopy, kDefault)
PEMSIM_RAW_REDUCE(vcadd, kVcadd)
PEMSIM_RAW_REDUCE(vcmax, kVcmax)
PEMSIM_RAW_REDUCE(vcmin, kVcmin)
PEMSIM_RAW_REDUCE(vcgadd, kVcgadd)
PEMSIM_RAW_REDUCE(vcgmax, kVcgmax)
PEMSIM_RAW_REDUCE(vcgmin, kVcgmin)
PEMSIM_RAW_REDUCE(vcpadd, kVcpadd)
PEMSIM_RAW_CONVERT(vconv_f162f32)
PEMSIM_RAW_CONVERT(vconv_f322f16)
PEMSIM_RAW_CONVERT(vconv_bf162f32)
PEMSIM_RAW_CONVERT(vconv_f322bf16)
PEMSIM_RAW_CONVERT(vconv_f322f32)
PEMSIM_RAW_CONVERT(vconv_f322s32)
PEMSIM_RAW_CONVERT(vconv_s322f32)
PEMSIM_RAW_CONVERT(vconv_f162s32)
PEMSIM_RAW_CONVERT(vconv_f162s8)
PEMSIM_RAW_CONVERT(vconv_s82f16)
PEMSIM_RAW_CONVERT(vconv_u82f16)
PEMSIM_RAW_CONVERT(vconv_f162u8)
PEMSIM_RAW_CONVERT(vconv_f162s16)
PEMSIM_RAW_CONVERT(vconv_s162f16)
PEMSIM_RAW_CONVERT(vconv_s162f32)
PEMSIM_RAW_CONVERT(vconv_f322s16)
PEMSIM_RAW_CONVERT(vconv_bf162s32)
PEMSIM_RAW_CONVERT(vconv_f322s64)
PEMSIM_RAW_CONVERT(vconv_s642f32)
PEMSIM_RAW_CONVERT(vconv_s322s64)
PEMSIM_RAW_CONVERT(vconv_s642s32)
PEMSIM_RAW_CONVERT(vconv_s322s16)
#undef PEMSIM_RAW_BINARY
#undef PEMSIM_RAW_WITH_SCALAR
#undef PEMSIM_RAW_UNARY
#undef PEMSIM_RAW_REDUCE
#undef PEMSIM_RAW_CONVERT

template <class T>
PEMSIM_INLINE void vector_dup(T* dst, pemsim::Given<T> scalar, uint8_t repeats, uint16_t dst_block,
                              uint16_t /*src_block*/, uint16_t dst_repeat, uint16_t /*src_repeat*/) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kVdup, T>(pemsim::Raw(dst), 0, pemsim::BitsOf(scalar), repeats,
                                                  dst_block, dst_repeat);
}

template <class T>
PEMSIM_INLINE void vbrcb(T* dst, const T* src, uint16_t dst_block, uint16_t dst_repeat, uint8_t repeats) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kVbrcb, T>(pemsim::Raw(dst), pemsim::Raw(src), 0, repeats, dst_block,
                                                   dst_repeat);
}

template <class T>
PEMSIM_INLINE void vgather(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dst_repeat,
                           uint8_t repeats) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kVgather, T>(pemsim::Raw(dst), base, pemsim::Raw(offsets), repeats, 1,
                                                     dst_repeat);
}

template <class T>
PEMSIM_INLINE void vreducev2(T* dst, const T* src, const void* bits, uint16_t repeats, uint8_t src_block,
                             uint8_t pattern, uint16_t src_repeat, uint8_t bits_repeat) {
  pemsim::EmitIntrinsic<pemsim::Opcode::kVcompress, T>(
      pemsim::Raw(dst), pemsim::Raw(src), pemsim::Raw(bits), repeats, pemsim::PackStrides(0, src_block),
      pemsim::PackStrides(0, src_repeat, bits_repeat), pattern);
}

#define PEMSIM_RAW_COMPARE(suffix, mode)                                                                     \
  template <class T>                                                                                         \
  PEMSIM_INLINE void vcmp_##suffix(const T* src0, const T* src1, uint8_t /*repeats*/, uint8_t dst_block,     \
                                   uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat,               \
                                   uint8_t src0_repeat, uint8_t src1_repeat) {                               \
    AscendC::Compare<T, false>(pemsim::RawTensor<T>(src0), pemsim::RawTensor<T>(src1),                       \
                               AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER,                            \
                               {dst_block, src0_block, src1_block, dst_repeat, src0_repeat, src1_repeat});   \
  }                                                                                                          \
  template <class T>                                                                                         \
  PEMSIM_INLINE void vcmpv_##suffix(void* dst, const T* src0, const T* src1, uint8_t repeats,                \
                                    uint8_t dst_block, uint8_t src0_block, uint8_t src1_block,               \
                                    uint8_t dst_repeat, uint8_t src0_repeat, uint8_t src1_repeat) {          \
    AscendC::Compare(pemsim::RawTensor<uint8_t>(dst), pemsim::RawTensor<T>(src0),                            \
                     pemsim::RawTensor<T>(src1), AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER, repeats, \
                     {dst_block, src0_block, src1_block, dst_repeat, src0_repeat, src1_repeat});             \
  }                                                                                                          \
  template <class T>                                                                                         \
  PEMSIM_INLINE void vcmpvs_##suffix(void* dst, const T* src, pemsim::Given<T> scalar, uint8_t repeats,      \
                                     uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat,             \
                                     uint8_t src_repeat) {                                                   \
    AscendC::Compares(pemsim::RawTensor<uint8_t>(dst), pemsim::RawTensor<T>(src), scalar,                    \
                      AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER, repeats,                            \
                      {dst_block, src_block, dst_repeat, src_repeat});                                       \
  }
PEMSIM_RAW_COMPARE(lt, LT)
PEMSIM_RAW_COMPARE(gt, GT)
PEMSIM_RAW_COMPARE(eq, EQ)
PEMSIM_RAW_COMPARE(le, LE)
PEMSIM_RAW_COMPARE(ge, GE)
PEMSIM_RAW_COMPARE(ne, NE)
#undef PEMSIM_RAW_COMPARE

// The modes are SELMODE's. In mode 1, `src1` holds the bits.
template <class T>
PEMSIM_INLINE void vsel(T* dst, const T* src0, const void* src1, uint8_t repeats, uint8_t dst_block,
                        uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat,
                        uint8_t src1_repeat, uint8_t mode = 0) {
  using AscendC::SELMODE, pemsim::RawTensor;
  const AscendC::BinaryRepeatParams params(dst_block, src0_block, src1_block, dst_repeat, src0_repeat,
                                           src1_repeat);
  const auto to = RawTensor<T>(dst), first = RawTensor<T>(src0), second = RawTensor<T>(src1);
  if (mode == 0) return AscendC::Select<T, SELMODE::VSEL_CMPMASK_SPR>(to, first, second, repeats, params);
  if (mode == 1) return AscendC::Select(to, RawTensor<uint8_t>(src1), first, repeats, params);
  AscendC::Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(to, first, second, repeats, params);
}

template <class T>
PEMSIM_INLINE void vtranspose(T* dst, const T* src) {
  AscendC::Transpose(pemsim::RawTensor<T>(dst), pemsim::RawTensor<T>(src));
}

template <class T>
PEMSIM_INLINE void vbitsort(T* dst, const T* scores, const uint32_t* indices, uint8_t repeats) {
  AscendC::Sort32(pemsim::RawTensor<T>(dst), pemsim::RawTensor<T>(scores),
                  pemsim::RawTensor<uint32_t>(indices), repeats);
}

enum ub_addr8_t : uint8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

PEMSIM_INLINE void set_va_reg_sb(ub_addr8_t list, const uint64_t* addresses) {
  for (int i = 0; i < 8; ++i) pemsim::address_lists[8 * list + i] = addresses[i];
}

#define PEMSIM_RAW_TRANSPOSE(suffix, T)                                                          \
  PEMSIM_INLINE void scatter_vnchwconv_##suffix(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, \
                                                uint16_t dst_repeat, uint16_t src_repeat,        \
                                                bool dst_high = false, bool src_high = false) {  \
    AscendC::TransDataTo5HD<T>(pemsim::address_lists + 8 * dst, pemsim::address_lists + 8 * src, \
                               {dst_high, src_high, repeats, dst_repeat, src_repeat});           \
  }
PEMSIM_RAW_TRANSPOSE(b8, uint8_t)
PEMSIM_RAW_TRANSPOSE(b16, half)
PEMSIM_RAW_TRANSPOSE(b32, float)
#undef PEMSIM_RAW_TRANSPOSE
