// Lane-by-lane arithmetic. Each call has a form over a count, and one with a mask and strides.
#pragma once

#include "tensor.h"
#include "vector_mask.h"

namespace AscendC {

// Defines both forms of a call. `Tensors` are its leading parameters, and `call` its VectorCall.
#define PEMSIM_UNPAREN(...) __VA_ARGS__
// The signatures are exactly the documented ones, since kernels take these functions' addresses.
#define PEMSIM_VECTOR_CALL(Name, opcode, Types, Dst, Src, Tensors, Params, ...)               \
  template <PEMSIM_UNPAREN Types, bool isSetMask = true>                                      \
  PEMSIM_INLINE void Name(PEMSIM_UNPAREN Tensors, const int32_t& count) {                     \
    pemsim::OverCount<pemsim::Opcode::opcode, Dst, Src, isSetMask>({__VA_ARGS__}, count);     \
  }                                                                                           \
  PEMSIM_REPEATED_CALL(Name, opcode, Types, Dst, Src, Tensors, Params, uint64_t, __VA_ARGS__) \
  PEMSIM_REPEATED_CALL(Name, opcode, Types, Dst, Src, Tensors, Params, pemsim::Mask, __VA_ARGS__)

#define PEMSIM_REPEATED_CALL(Name, opcode, Types, Dst, Src, Tensors, Params, MaskType, ...)            \
  template <PEMSIM_UNPAREN Types, bool isSetMask = true>                                               \
  PEMSIM_INLINE void Name(PEMSIM_UNPAREN Tensors, MaskType mask, uint8_t repeatTime,                   \
                          const Params& repeatParams) {                                                \
    pemsim::OverRepeats<pemsim::Opcode::opcode, Dst, Src, isSetMask>({__VA_ARGS__}, mask, repeatTime,  \
                                                                     pemsim::StridesOf(repeatParams)); \
  }

#define PEMSIM_UNARY(Name, opcode)                                                                          \
  PEMSIM_VECTOR_CALL(Name, opcode, (class T), T, T, (const LocalTensor<T>& dst, const LocalTensor<T>& src), \
                     UnaryRepeatParams, dst.UbAddress(), src.UbAddress())

#define PEMSIM_BINARY(Name, opcode)                                                                       \
  PEMSIM_VECTOR_CALL(Name, opcode, (class T), T, T,                                                       \
                     (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1), \
                     BinaryRepeatParams, dst.UbAddress(), src0.UbAddress(), src1.UbAddress())

// Callers may name the scalar's type as a second template argument.
#define PEMSIM_WITH_SCALAR_AS(Name, opcode, Types, Scalar)                                              \
  PEMSIM_VECTOR_CALL(                                                                                   \
      Name, opcode, Types, T, T,                                                                        \
      (const LocalTensor<T>& dst, const LocalTensor<T>& src, const pemsim::Given<Scalar>& scalarValue), \
      UnaryRepeatParams, dst.UbAddress(), src.UbAddress(), pemsim::BitsOf<T>(scalarValue))
#define PEMSIM_WITH_SCALAR(Name, opcode)            \
  PEMSIM_WITH_SCALAR_AS(Name, opcode, (class T), T) \
  PEMSIM_WITH_SCALAR_AS(Name, opcode, (class T, class U), U)

PEMSIM_BINARY(Add, kVadd)
PEMSIM_BINARY(Sub, kVsub)
PEMSIM_BINARY(Mul, kVmul)
PEMSIM_BINARY(Div, kVdiv)
PEMSIM_BINARY(Max, kVmax)
PEMSIM_BINARY(Min, kVmin)

PEMSIM_WITH_SCALAR(Adds, kVadds)
PEMSIM_WITH_SCALAR(Muls, kVmuls)
PEMSIM_WITH_SCALAR(Maxs, kVmaxs)
PEMSIM_WITH_SCALAR(Mins, kVmins)
PEMSIM_WITH_SCALAR(LeakyRelu, kVlrelu)

PEMSIM_UNARY(Abs, kVabs)
PEMSIM_UNARY(Exp, kVexp)
PEMSIM_UNARY(Ln, kVln)
PEMSIM_UNARY(Reciprocal, kVrec)
PEMSIM_UNARY(Relu, kVrelu)
PEMSIM_UNARY(Rsqrt, kVrsqrt)
PEMSIM_UNARY(Sqrt, kVsqrt)

PEMSIM_VECTOR_CALL(Axpy, kVaxpy, (class T, class U), T, U,
                   (const LocalTensor<T>& dst, const LocalTensor<U>& src,
                    const pemsim::Given<U>& scalarValue),
                   UnaryRepeatParams, dst.UbAddress(), src.UbAddress(), pemsim::BitsOf(scalarValue))

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};

PEMSIM_VECTOR_CALL(Cast, kVconv, (class T, class U), T, U,
                   (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode roundMode),
                   UnaryRepeatParams, dst.UbAddress(), src.UbAddress(), 0, static_cast<uint64_t>(roundMode))

// The factor that a Cast from int32_t to half applies.
PEMSIM_INLINE void SetDeqScale(half scale) {
  pemsim::SetControl<pemsim::Control::kDeqScale>(pemsim::BitsOf(scale));
}

template <class T, bool isSetMask = true>
PEMSIM_INLINE void Duplicate(const LocalTensor<T>& dst, pemsim::Given<T> scalarValue, int32_t count) {
  pemsim::OverCount<pemsim::Opcode::kVdup, T, T, isSetMask>({dst.UbAddress(), 0, pemsim::BitsOf(scalarValue)},
                                                            count);
}

template <class T, bool isSetMask = true>
PEMSIM_INLINE void Duplicate(const LocalTensor<T>& dst, pemsim::Given<T> scalarValue, pemsim::Mask mask,
                             uint8_t repeatTime, uint16_t dstBlockStride, uint8_t dstRepeatStride) {
  pemsim::OverRepeats<pemsim::Opcode::kVdup, T, T, isSetMask>(
      {dst.UbAddress(), 0, pemsim::BitsOf(scalarValue)}, mask, repeatTime, {dstBlockStride, dstRepeatStride});
}

// `dst = src0 + src1` covers the whole of dst.
#define PEMSIM_OPERATOR(symbol, ...)                                                                       \
  template <class T>                                                                                       \
  PEMSIM_INLINE auto operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) {             \
    return pemsim::TensorExpression{[=](const auto& dst) __attribute__((always_inline)) { __VA_ARGS__; }}; \
  }
PEMSIM_OPERATOR(+, Add(dst, src0, src1, dst.GetSize()))
PEMSIM_OPERATOR(-, Sub(dst, src0, src1, dst.GetSize()))
PEMSIM_OPERATOR(*, Mul(dst, src0, src1, dst.GetSize()))
PEMSIM_OPERATOR(/, Div(dst, src0, src1, dst.GetSize()))

}  // namespace AscendC
