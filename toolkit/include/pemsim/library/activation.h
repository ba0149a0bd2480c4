// The lane-by-lane activation functions.
#pragma once

#include "math.h"

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace AscendC {

PEMSIM_UNARY_CALL(Sigmoid, 1.0F / (Exp(-Last(x)) + 1.0F))
PEMSIM_BINARY_CALL(GeGLU, LocalTensor<T>, LocalTensor<T>, src0, library::formula::Gelu(y) * x)
PEMSIM_BINARY_CALL(ReGlu, LocalTensor<T>, LocalTensor<T>, src0, Max(Last(y), 0.0F) * x)

PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), SwiGLU,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                     float scalarValue),
                    src0,
                    library::Map(library::kSwiGLU, scratch, dst, count,
                                 PEMSIM_OF_XY(library::formula::Gated(y, y * -scalarValue) * x), src0, src1))

#define PEMSIM_GELU_CALL(Name, ...)                                                \
  PEMSIM_LIBRARY_CALL(                                                             \
      (class T, bool highPrecision = false, bool highPerformance = false), Name,   \
      (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t dataSize), \
      library::Map(library::kGelu, scratch, dst, dataSize, PEMSIM_OF_X(library::formula::__VA_ARGS__), src))
PEMSIM_GELU_CALL(Gelu, Gelu(x))
PEMSIM_GELU_CALL(FasterGelu, Gated(x, x * -1.702F))
PEMSIM_GELU_CALL(FasterGeluV2, FasterGeluV2(x))
#undef PEMSIM_GELU_CALL

// Neither call takes a buffer, and a program need leave no UB free for them: dst holds the intermediate
// values.
template <class T, bool isReuseSource = false>
PEMSIM_INLINE void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize,
                         pemsim::Given<T> scalarValue) {
  if ASCEND_IS_AIV {
    namespace library = pemsim::library;
    using pemsim::Opcode;
    const uint64_t out = dst.GetPhyAddr();
    if (out == src.GetPhyAddr()) {
      library::Map(library::kSwish, {}, dst, dataSize,
                   PEMSIM_OF_X(library::formula::Gated(x, x * -static_cast<float>(scalarValue))), src);
      return;
    }
    library::Run<Opcode::kVmuls, T>({out, src.GetPhyAddr(), pemsim::BitsOf<T>(-scalarValue)}, dataSize);
    library::Run<Opcode::kVexp, T>({out, out}, dataSize);
    library::Run<Opcode::kVadds, T>({out, out, pemsim::BitsOf<T>(1)}, dataSize);
    library::Run<Opcode::kVdiv, T>({out, src.GetPhyAddr(), out}, dataSize);
  }
}

template <class T, bool isReuseSource = false>
PEMSIM_INLINE void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize) {
  Swish(dst, src, dataSize, 1);
}

}  // namespace AscendC
// NOLINTEND(performance-unnecessary-value-param)
