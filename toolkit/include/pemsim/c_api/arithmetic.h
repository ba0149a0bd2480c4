// The C API's vector calls. Each takes a count, or else repeats and the strides of the intrinsic that it
// stands for.
#pragma once

#include "control.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PEMSIM_BINARY(name, opcode)                                                                        \
  template <class T>                                                                                       \
  PEMSIM_INLINE void name(T* dst, const T* src0, const T* src1, uint32_t count) {                          \
    pemsim::OverCount<pemsim::Opcode::opcode, T, T, true, pemsim::kIntrinsic>(                             \
        {pemsim::Raw(dst), pemsim::Raw(src0), pemsim::Raw(src1), 0}, count);                               \
  }                                                                                                        \
  template <class T>                                                                                       \
  PEMSIM_INLINE void name(T* dst, const T* src0, const T* src1, uint8_t repeats, uint8_t dst_block,        \
                          uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat, uint8_t src0_repeat, \
                          uint8_t src1_repeat) {                                                           \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T>(                                                      \
        pemsim::Raw(dst), pemsim::Raw(src0), pemsim::Raw(src1), repeats,                                   \
        pemsim::PackStrides(dst_block, src0_block, src1_block),                                            \
        pemsim::PackStrides(dst_repeat, src0_repeat, src1_repeat));                                        \
  }                                                                                                        \
  PEMSIM_WITH_SYNC(name)
PEMSIM_BINARY(asc_add, kVadd)
PEMSIM_BINARY(asc_sub, kVsub)
PEMSIM_BINARY(asc_mul, kVmul)
PEMSIM_BINARY(asc_div, kVdiv)
PEMSIM_BINARY(asc_max, kVmax)
PEMSIM_BINARY(asc_min, kVmin)
PEMSIM_BINARY(asc_and, kVand)
PEMSIM_BINARY(asc_or, kVor)
PEMSIM_BINARY(asc_fma, kVmla)
PEMSIM_BINARY(asc_mul_add, kVmadd)
PEMSIM_BINARY(asc_mul_add_relu, kVmaddRelu)
PEMSIM_BINARY(asc_add_relu, kVaddRelu)
PEMSIM_BINARY(asc_sub_relu, kVsubRelu)
#undef PEMSIM_BINARY

#define PEMSIM_WITH_SCALAR(name, opcode, operand)                                                            \
  template <class T>                                                                                         \
  PEMSIM_INLINE void name(T* dst, const T* src, pemsim::Given<T> value, uint32_t count) {                    \
    pemsim::OverCount<pemsim::Opcode::opcode, T, T, true, pemsim::kIntrinsic>(                               \
        {pemsim::Raw(dst), pemsim::Raw(src), pemsim::BitsOf<T>(operand), 0}, count);                         \
  }                                                                                                          \
  template <class T>                                                                                         \
  PEMSIM_INLINE void name(T* dst, const T* src, pemsim::Given<T> value, uint8_t repeats, uint16_t dst_block, \
                          uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat) {                    \
    pemsim::EmitIntrinsic<pemsim::Opcode::opcode, T>(                                                        \
        pemsim::Raw(dst), pemsim::Raw(src), pemsim::BitsOf<T>(operand), repeats,                             \
        pemsim::PackStrides(dst_block, src_block), pemsim::PackStrides(dst_repeat, src_repeat));             \
  }                                                                                                          \
  PEMSIM_WITH_SYNC(name)
PEMSIM_WITH_SCALAR(asc_add_scalar, kVadds, value)
PEMSIM_WITH_SCALAR(asc_sub_scalar, kVadds, -value)
PEMSIM_WITH_SCALAR(asc_mul_scalar, kVmuls, value)
PEMSIM_WITH_SCALAR(asc_max_scalar, kVmaxs, value)
PEMSIM_WITH_SCALAR(asc_min_scalar, kVmins, value)
PEMSIM_WITH_SCALAR(asc_leakyrelu, kVlrelu, value)
PEMSIM_WITH_SCALAR(asc_axpy, kVaxpy, value)
PEMSIM_WITH_SCALAR(asc_shiftleft, kVshl, value)
PEMSIM_WITH_SCALAR(asc_shiftright, kVshr, value)
PEMSIM_WITH_SCALAR(asc_shiftright_round, kVshrRounding, value)
#undef PEMSIM_WITH_SCALAR

// `Dst` and `Src` may be T. `argument` is the instruction's last operand.
#define PEMSIM_ONE_SOURCE(name, opcode, Dst, Src, argument)                                                  \
  template <class T = void>                                                                                  \
  PEMSIM_INLINE void name(Dst* dst, const Src* src, uint32_t count) {                                        \
    pemsim::OverCount<opcode, Dst, Src, true, pemsim::kIntrinsic>(                                           \
        {pemsim::Raw(dst), pemsim::Raw(src), 0, static_cast<uint64_t>(argument)}, count);                    \
  }                                                                                                          \
  template <class T = void>                                                                                  \
  PEMSIM_INLINE void name(Dst* dst, const Src* src, uint8_t repeats, uint16_t dst_block, uint16_t src_block, \
                          uint16_t dst_repeat, uint16_t src_repeat) {                                        \
    pemsim::EmitIntrinsic<opcode, Dst, Src>(pemsim::Raw(dst), pemsim::Raw(src), 0, repeats,                  \
                                            pemsim::PackStrides(dst_block, src_block),                       \
                                            pemsim::PackStrides(dst_repeat, src_repeat), argument);          \
  }                                                                                                          \
  PEMSIM_WITH_SYNC(name)
#define PEMSIM_UNARY(name, opcode) PEMSIM_ONE_SOURCE(name, pemsim::Opcode::opcode, T, T, 0)
PEMSIM_UNARY(asc_abs, kVabs)
PEMSIM_UNARY(asc_exp, kVexp)
PEMSIM_UNARY(asc_log, kVln)
PEMSIM_UNARY(asc_rcp, kVrec)
PEMSIM_UNARY(asc_relu, kVrelu)
PEMSIM_UNARY(asc_rsqrt, kVrsqrt)
PEMSIM_UNARY(asc_sqrt, kVsqrt)
PEMSIM_UNARY(asc_not, kVnot)
PEMSIM_UNARY(asc_copy, kVcopy)
#undef PEMSIM_UNARY

#define PEMSIM_CONVERT(name, Src, Dst, rounding) \
  PEMSIM_ONE_SOURCE(name, pemsim::Opcode::kVconv, Dst, Src, pemsim::Rounding::rounding)
#define PEMSIM_CAST(name, Src, Dst) PEMSIM_CONVERT(name, Src, Dst, kDefault)
#define PEMSIM_ROUNDED_CASTS(name, Src, Dst)         \
  PEMSIM_CONVERT(name##_rn, Src, Dst, kNearestEven)  \
  PEMSIM_CONVERT(name##_rna, Src, Dst, kNearestAway) \
  PEMSIM_CONVERT(name##_rd, Src, Dst, kDown)         \
  PEMSIM_CONVERT(name##_ru, Src, Dst, kUp)           \
  PEMSIM_CONVERT(name##_rz, Src, Dst, kTowardZero)
#define PEMSIM_ALL_CASTS(name, Src, Dst) PEMSIM_CAST(name, Src, Dst) PEMSIM_ROUNDED_CASTS(name, Src, Dst)
PEMSIM_CAST(asc_half2float, half, float)
PEMSIM_CAST(asc_bfloat162float, bfloat16_t, float)
PEMSIM_CAST(asc_int82half, int8_t, half)
PEMSIM_CAST(asc_uint82half, uint8_t, half)
PEMSIM_CAST(asc_int162float, int16_t, float)
PEMSIM_CAST(asc_int322int16, int32_t, int16_t)
PEMSIM_CAST(asc_int322int64, int32_t, int64_t)
PEMSIM_CAST(asc_int642int32, int64_t, int32_t)
PEMSIM_ROUNDED_CASTS(asc_bfloat162int32, bfloat16_t, int32_t)
PEMSIM_ROUNDED_CASTS(asc_float2bfloat16, float, bfloat16_t)
PEMSIM_ROUNDED_CASTS(asc_float2float, float, float)
PEMSIM_ROUNDED_CASTS(asc_float2int16, float, int16_t)
PEMSIM_ROUNDED_CASTS(asc_float2int32, float, int32_t)
PEMSIM_ROUNDED_CASTS(asc_float2int64, float, int64_t)
PEMSIM_ROUNDED_CASTS(asc_half2int16, half, int16_t)
PEMSIM_ROUNDED_CASTS(asc_half2int32, half, int32_t)
PEMSIM_ROUNDED_CASTS(asc_int642float, int64_t, float)
PEMSIM_ALL_CASTS(asc_float2half, float, half)
PEMSIM_ALL_CASTS(asc_half2int8, half, int8_t)
PEMSIM_ALL_CASTS(asc_half2uint8, half, uint8_t)
PEMSIM_ALL_CASTS(asc_int162half, int16_t, half)
PEMSIM_ALL_CASTS(asc_int322float, int32_t, float)
PEMSIM_ALL_CASTS(asc_half2int4, half, AscendC::int4b_t)
PEMSIM_CAST(asc_int42half, AscendC::int4b_t, half)
PEMSIM_CONVERT(asc_float2half_ro, float, half, kOdd)
#undef PEMSIM_CONVERT
#undef PEMSIM_ALL_CASTS
#undef PEMSIM_ROUNDED_CASTS
#undef PEMSIM_CAST
// NOLINTEND(bugprone-macro-parentheses)

// By count, the results lie one after another.
#define PEMSIM_REDUCE(name, intrinsic, ...)                                                               \
  template <class T>                                                                                      \
  PEMSIM_INLINE void name(T* dst, const T* src, uint8_t repeats, uint16_t dst_repeat, uint16_t src_block, \
                          uint16_t src_repeat) {                                                          \
    intrinsic(dst, src, repeats, dst_repeat, src_block, src_repeat, ##__VA_ARGS__);                       \
  }                                                                                                       \
  template <class T>                                                                                      \
  PEMSIM_INLINE void name(T* dst, const T* src, uint32_t count) {                                         \
    const pemsim::CountedMask mask(count);                                                                \
    name(dst, src, 1, 1, 1, AscendC::DEFAULT_REPEAT_STRIDE);                                              \
  }                                                                                                       \
  PEMSIM_WITH_SYNC(name)
#define PEMSIM_EXTREME(name, intrinsic)                     \
  PEMSIM_REDUCE(name##_value_index, intrinsic, VALUE_INDEX) \
  PEMSIM_REDUCE(name##_index_value, intrinsic, INDEX_VALUE) \
  PEMSIM_REDUCE(name##_only_value, intrinsic, ONLY_VALUE)   \
  PEMSIM_REDUCE(name##_only_index, intrinsic, ONLY_INDEX)
PEMSIM_REDUCE(asc_repeat_reduce_sum, vcadd)
PEMSIM_REDUCE(asc_datablock_reduce_sum, vcgadd)
PEMSIM_REDUCE(asc_datablock_reduce_max, vcgmax)
PEMSIM_REDUCE(asc_datablock_reduce_min, vcgmin)
PEMSIM_REDUCE(asc_pair_reduce_sum, vcpadd)
PEMSIM_EXTREME(asc_repeat_reduce_max, vcmax)
PEMSIM_EXTREME(asc_repeat_reduce_min, vcmin)
#undef PEMSIM_EXTREME
#undef PEMSIM_REDUCE

template <class T>
PEMSIM_INLINE void asc_duplicate(T* dst, pemsim::Given<T> value, uint32_t count) {
  pemsim::OverCount<pemsim::Opcode::kVdup, T, T, true, pemsim::kIntrinsic>(
      {pemsim::Raw(dst), 0, pemsim::BitsOf(value), 0}, count);
}
template <class T>
PEMSIM_INLINE void asc_duplicate(T* dst, pemsim::Given<T> value, uint8_t repeats, uint16_t dst_block,
                                 uint16_t dst_repeat) {
  vector_dup(dst, value, repeats, dst_block, 0, dst_repeat, 0);
}
PEMSIM_WITH_SYNC(asc_duplicate)

PEMSIM_SAME(asc_brcb, vbrcb)
PEMSIM_SAME(asc_transpose, vtranspose)
PEMSIM_SAME(asc_bitsort, vbitsort)
