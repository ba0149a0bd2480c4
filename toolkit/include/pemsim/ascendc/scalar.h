// Calls on single numbers.
#pragma once

#include <limits>

#include "vector_arithmetic.h"

namespace pemsim {

PEMSIM_INLINE float RoundedToWhole(float value, AscendC::RoundMode mode) {
  using AscendC::RoundMode;
  if (mode == RoundMode::CAST_FLOOR) return __builtin_floorf(value);
  if (mode == RoundMode::CAST_CEIL) return __builtin_ceilf(value);
  if (mode == RoundMode::CAST_ROUND) return __builtin_roundf(value);
  return mode == RoundMode::CAST_TRUNC ? __builtin_truncf(value) : __builtin_roundevenf(value);
}

PEMSIM_INLINE half RoundedToOdd(float value) {
  const auto nearest = static_cast<half>(value);
  const uint64_t bits = BitsOf(nearest);
  if (static_cast<float>(nearest) == value || __builtin_isnan(value) || bits % 2 == 1) return nearest;
  return FromBits<half>(__builtin_fabsf(static_cast<float>(nearest)) > __builtin_fabsf(value) ? bits - 1
                                                                                              : bits + 1);
}

}  // namespace pemsim

namespace AscendC {

// The empty pack makes these lose against the user's own versions, instead of being ambiguous.
#define PEMSIM_OF_INTEGERS(Name, ...)                                  \
  template <class A, class B, class... None>                           \
  constexpr auto Name(A a, B b, None... /*none*/) -> decltype(a % b) { \
    return b == 0 ? 0 : __VA_ARGS__;                                   \
  }
PEMSIM_OF_INTEGERS(CeilDivision, (a + b - 1) / b)
PEMSIM_OF_INTEGERS(CeilDiv, (a + b - 1) / b)
PEMSIM_OF_INTEGERS(DivCeil, (a + b - 1) / b)
PEMSIM_OF_INTEGERS(Ceil, (a + b - 1) / b)
PEMSIM_OF_INTEGERS(CeilAlign, (a + b - 1) / b * b)
PEMSIM_OF_INTEGERS(Align, (a + b - 1) / b * b)
PEMSIM_OF_INTEGERS(AlignUp, (a + b - 1) / b * b)
#undef PEMSIM_OF_INTEGERS

template <int countValue>
PEMSIM_INLINE int64_t GetBitCount(uint64_t valueIn) {
  return __builtin_popcountll(countValue != 0 ? valueIn : ~valueIn);
}
template <int countValue>
PEMSIM_INLINE int64_t ScalarGetCountOfValue(uint64_t valueIn) {
  return GetBitCount<countValue>(valueIn);
}

// The place of the lowest bit that equals countValue, or -1.
template <int countValue>
PEMSIM_INLINE int64_t GetSFFValue(uint64_t valueIn) {
  return __builtin_ctzg(countValue != 0 ? valueIn : ~valueIn, -1);
}
template <int countValue>
PEMSIM_INLINE int64_t ScalarGetSFFValue(uint64_t valueIn) {
  return GetSFFValue<countValue>(valueIn);
}

PEMSIM_INLINE int64_t CountLeadingZero(uint64_t valueIn) { return clz(valueIn); }
PEMSIM_INLINE int64_t ScalarCountLeadingZero(uint64_t valueIn) { return CountLeadingZero(valueIn); }
PEMSIM_INLINE int64_t CountBitsCntSameAsSignBit(int64_t valueIn) {
  return valueIn == 0 || valueIn == -1 ? -1 : __builtin_clrsbll(valueIn);
}

template <class T, class U, RoundMode roundMode>
PEMSIM_INLINE U Cast(T valueIn) {
  static_assert(__is_same(T, float) &&
                    (__is_same(U, int32_t) || (__is_same(U, half) && roundMode == RoundMode::CAST_ODD)),
                "a scalar Cast takes float to int32_t, or to half with CAST_ODD");
  if constexpr (__is_same(U, half)) return pemsim::RoundedToOdd(valueIn);
  const float whole = pemsim::RoundedToWhole(valueIn, roundMode);
  return static_cast<U>(__builtin_isnan(whole) ? 0 : min(max(double{whole}, INT32_MIN), INT32_MAX));
}
template <class T, class U, RoundMode roundMode>
PEMSIM_INLINE U ScalarCast(T valueIn) {
  return Cast<T, U, roundMode>(valueIn);
}

PEMSIM_INLINE bfloat16_t ToBfloat16(float fVal) { return static_cast<bfloat16_t>(fVal); }
PEMSIM_INLINE float ToFloat(bfloat16_t bVal) { return static_cast<float>(bVal); }
PEMSIM_INLINE bfloat16_t Cast(float fVal) { return ToBfloat16(fVal); }
PEMSIM_INLINE float Cast(bfloat16_t bVal) { return ToFloat(bVal); }

template <int count = 1>
PEMSIM_INLINE void Nop() {
  asm volatile(".rept %c0; nop; .endr" : : "i"(count));
}

template <class T>
struct NumericLimits {
#define PEMSIM_LIMIT(Name, half_bits, bfloat_bits, ...)             \
  static constexpr T Name() {                                       \
    if constexpr (__is_same(T, half))                               \
      return __builtin_bit_cast(half, uint16_t{half_bits});         \
    else if constexpr (__is_same(T, bfloat16_t))                    \
      return __builtin_bit_cast(bfloat16_t, uint16_t{bfloat_bits}); \
    else                                                            \
      return __VA_ARGS__;                                           \
  }                                                                 \
  static PEMSIM_INLINE void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }
  PEMSIM_LIMIT(Max, 0x7BFF, 0x7F7F, std::numeric_limits<T>::max())
  PEMSIM_LIMIT(Lowest, 0xFBFF, 0xFF7F, std::numeric_limits<T>::lowest())
  PEMSIM_LIMIT(Min, 0x0400, 0x0080, std::numeric_limits<T>::min())
  PEMSIM_LIMIT(Infinity, 0x7C00, 0x7F80, std::numeric_limits<T>::infinity())
  PEMSIM_LIMIT(NegativeInfinity, 0xFC00, 0xFF80, -std::numeric_limits<T>::infinity())
  PEMSIM_LIMIT(QuietNaN, 0x7E00, 0x7FC0, std::numeric_limits<T>::quiet_NaN())
  PEMSIM_LIMIT(SignalingNaN, 0x7D00, 0x7FA0, std::numeric_limits<T>::signaling_NaN())
  PEMSIM_LIMIT(DeNormMin, 0x0001, 0x0001, std::numeric_limits<T>::denorm_min())
#undef PEMSIM_LIMIT
};

}  // namespace AscendC
