// Bitwise operations and shifts.
#pragma once

#include "vector_arithmetic.h"

namespace AscendC {

PEMSIM_BINARY(And, kVand)
PEMSIM_BINARY(Or, kVor)
PEMSIM_UNARY(Not, kVnot)
PEMSIM_OPERATOR(&, And(dst, src0, src1, dst.GetSize()))
PEMSIM_OPERATOR(|, Or(dst, src0, src1, dst.GetSize()))

PEMSIM_WITH_SCALAR(ShiftLeft, kVshl)
PEMSIM_WITH_SCALAR(ShiftRight, kVshr)

template <class T, bool isSetMask = true>
PEMSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              pemsim::Given<T> scalarValue, pemsim::Mask mask, uint8_t repeatTime,
                              const UnaryRepeatParams& repeatParams, bool roundEn) {
  if (!roundEn || !__is_signed(T))
    return ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams);
  pemsim::OverRepeats<pemsim::Opcode::kVshrRounding, T, T, isSetMask>(
      {dst.UbAddress(), src.UbAddress(), pemsim::BitsOf(scalarValue)}, mask, repeatTime,
      pemsim::StridesOf(repeatParams));
}

template <class T, class U, bool isSetMask = true>
PEMSIM_INLINE void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              pemsim::Given<U> scalarValue, pemsim::Mask mask, uint8_t repeatTime,
                              const UnaryRepeatParams& repeatParams, bool roundEn) {
  ShiftRight<T, isSetMask>(dst, src, scalarValue, mask, repeatTime, repeatParams, roundEn);
}

}  // namespace AscendC
