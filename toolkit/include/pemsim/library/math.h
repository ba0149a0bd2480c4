// The lane-by-lane mathematical calls. Half is computed in float and rounded once.
#pragma once

#include "formulas.h"

// The formula is an expression in the Values `x` and `y`.
#define PEMSIM_OF_X(...) [&](auto x) PEMSIM_LAMBDA { return __VA_ARGS__; }
#define PEMSIM_OF_XY(...) [&](auto x, auto y) PEMSIM_LAMBDA { return __VA_ARGS__; }

#define PEMSIM_UNARY_CALL(Name, ...)                                               \
  PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), Name,                 \
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src), src, \
                      library::CheckLanes(count, dst, src);                        \
                      library::Map(library::k##Name, scratch, dst, count, PEMSIM_OF_X(__VA_ARGS__), src))

#define PEMSIM_BINARY_CALL(Name, Src0, Src1, whole, ...)                      \
  PEMSIM_COUNTED_CALL(                                                        \
      (class T, bool isReuseSource = false), Name,                            \
      (const LocalTensor<T>& dst, const Src0& src0, const Src1& src1), whole, \
      library::CheckLanes(count, dst, src0, src1);                            \
      library::Map(library::k##Name, scratch, dst, count, PEMSIM_OF_XY(__VA_ARGS__), src0, src1))

namespace pemsim::library {

// Float rounds in one instruction, with no scratch space.
template <AscendC::RoundMode kMode, class T>
PEMSIM_INLINE void RoundToWhole(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                uint32_t count) {
  constexpr auto kArgument = static_cast<uint64_t>(kMode);
  if constexpr (__is_same(T, float)) {
    Run<Opcode::kVconv, T>({dst.GetPhyAddr(), src.GetPhyAddr(), 0, kArgument}, count);
  } else {
    Map(kRound, scratch, dst, count, PEMSIM_OF_X(x.template Then<Opcode::kVconv>(0, kArgument)), src);
  }
}

}  // namespace pemsim::library

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace AscendC {

#define PEMSIM_FORMULA_CALL(Name) PEMSIM_UNARY_CALL(Name, library::formula::Name(x))
PEMSIM_FORMULA_CALL(Sin)
PEMSIM_FORMULA_CALL(Cos)
PEMSIM_FORMULA_CALL(Tan)
PEMSIM_FORMULA_CALL(Asin)
PEMSIM_FORMULA_CALL(Acos)
PEMSIM_FORMULA_CALL(Atan)
PEMSIM_FORMULA_CALL(Sinh)
PEMSIM_FORMULA_CALL(Cosh)
PEMSIM_FORMULA_CALL(Tanh)
PEMSIM_FORMULA_CALL(Asinh)
PEMSIM_FORMULA_CALL(Acosh)
PEMSIM_FORMULA_CALL(Atanh)
PEMSIM_FORMULA_CALL(Erf)
PEMSIM_FORMULA_CALL(Erfc)
PEMSIM_FORMULA_CALL(Lgamma)
PEMSIM_FORMULA_CALL(Digamma)
PEMSIM_FORMULA_CALL(Sign)
#undef PEMSIM_FORMULA_CALL

PEMSIM_UNARY_CALL(Frac, x - Trunc(x))
PEMSIM_UNARY_CALL(Log2, Ln(Last(x)) * 1.44269504088896F)
PEMSIM_UNARY_CALL(Log10, Ln(Last(x)) * 0.434294481903252F)
PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), Log,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src), src,
                    library::CheckLanes(count, dst, src);
                    library::Run<pemsim::Opcode::kVln, T>({dst.GetPhyAddr(), src.GetPhyAddr()}, count))

#define PEMSIM_ROUNDING_CALL(Name, mode)                                           \
  PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), Name,                 \
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src), src, \
                      library::CheckLanes(count, dst, src);                        \
                      library::RoundToWhole<RoundMode::mode>(scratch, dst, src, count))
PEMSIM_ROUNDING_CALL(Floor, CAST_FLOOR)
PEMSIM_ROUNDING_CALL(Ceil, CAST_CEIL)
PEMSIM_ROUNDING_CALL(Round, CAST_RINT)
PEMSIM_ROUNDING_CALL(Trunc, CAST_TRUNC)
#undef PEMSIM_ROUNDING_CALL

PEMSIM_BINARY_CALL(Fmod, LocalTensor<T>, LocalTensor<T>, src0, library::formula::Fmod(x, y))
PEMSIM_BINARY_CALL(Xor, LocalTensor<T>, LocalTensor<T>, src0, library::formula::Xor(x, y))
PEMSIM_BINARY_CALL(Power, LocalTensor<T>, LocalTensor<T>, src0, library::formula::Power(x, y))
PEMSIM_BINARY_CALL(Power, LocalTensor<T>, pemsim::Given<T>, src0, library::formula::Power(x, y))
PEMSIM_BINARY_CALL(Power, pemsim::Given<T>, LocalTensor<T>, src1, library::formula::Power(x, y))

#define PEMSIM_CLAMP_CALL(Name, opcode)                                                                      \
  PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), Name,                                           \
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src),                                \
                      (pemsim::Given<T> scalar, uint32_t calCount), library::CheckLanes(calCount, dst, src); \
                      library::Run<pemsim::Opcode::opcode, T>(                                               \
                          {dst.GetPhyAddr(), src.GetPhyAddr(), pemsim::BitsOf(scalar)}, calCount))
PEMSIM_CLAMP_CALL(ClampMax, kVmins)
PEMSIM_CLAMP_CALL(ClampMin, kVmaxs)
#undef PEMSIM_CLAMP_CALL

// The level is not a bool, which tells this call from the basic one. Every level gives the float exponential.
PEMSIM_LIBRARY_CALL((class T, auto taylorExpandLevel, bool isReuseSource = false,
                     pemsim::If<!__is_same(decltype(taylorExpandLevel), bool)> = 0),
                    Exp, (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t calCount),
                    library::CheckLanes(calCount, dst, src);
                    library::Map(library::kExp, scratch, dst, calCount, PEMSIM_OF_X(Exp(Last(x))), src))

template <class T, class U, bool isReuseSource = false>
PEMSIM_INLINE void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, pemsim::Given<U> scalarValue,
                        const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t calCount)
    PEMSIM_CHECKED_BODY(Axpy, sharedTmpBuffer, library::CheckLanes(calCount, dst, src);
                        library::Map(library::kAxpy, scratch, dst, calCount,
                                     PEMSIM_OF_XY(Last(x) * static_cast<float>(scalarValue) + y), src, dst))

}  // namespace AscendC
// NOLINTEND(performance-unnecessary-value-param)
