// The lane-by-lane activation functions.
#pragma once

#include "math.h"

namespace pemsim::library {

// dst = 1 + exp(scale * src), with each step rounded to T. Programs that run on cards compare the result with
// NumPy's in T, bit for bit.
template <class T>
PEMSIM_INLINE void OnePlusExp(const LocalTensor<T>& dst, const LocalTensor<T>& src, Given<T> scale,
                              uint32_t count) {
  const uint64_t out = dst.GetPhyAddr();
  Run<Opcode::kVmuls, T>({out, src.GetPhyAddr(), BitsOf<T>(scale)}, count);
  Run<Opcode::kVexp, T>({out, out}, count);
  Run<Opcode::kVadds, T>({out, out, BitsOf<T>(1)}, count);
}

template <class T>
PEMSIM_INLINE void Logistic(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            uint32_t count) {
  OnePlusExp(dst, src, -1, count);
  ForEachPart<kBlock / sizeof(T)>(kSigmoid, scratch, count, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const uint64_t ones = pool.base;
    const uint64_t out = dst.GetPhyAddr(first);
    if (first == 0) Run<Opcode::kVdup, T>({ones, 0, BitsOf<T>(1)}, pool.count());
    Run<Opcode::kVdiv, T>({out, ones, out}, pool.count());
  });
}

// It takes no buffer, so dst holds the intermediate values. In place, it is as wrong as on a card.
template <class T>
PEMSIM_INLINE void SelfGated(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
                             Given<T> beta) {
  CheckLanes(count, dst, src);
  OnePlusExp(dst, src, -beta, count);
  Run<Opcode::kVdiv, T>({dst.GetPhyAddr(), src.GetPhyAddr(), dst.GetPhyAddr()}, count);
}

}  // namespace pemsim::library

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace AscendC {

PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), Sigmoid,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src), src,
                    library::CheckLanes(count, dst, src);
                    library::Logistic(scratch, dst, src, count))
PEMSIM_BINARY_CALL(GeGLU, LocalTensor<T>, LocalTensor<T>, src0, library::formula::Gelu(y) * x)
PEMSIM_BINARY_CALL(ReGlu, LocalTensor<T>, LocalTensor<T>, src0, Max(Last(y), 0.0F) * x)

PEMSIM_COUNTED_CALL((class T, bool isReuseSource = false), SwiGLU,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                     float scalarValue),
                    src0, library::CheckLanes(count, dst, src0, src1);
                    library::Map(library::kSwiGLU, scratch, dst, count,
                                 PEMSIM_OF_XY(library::formula::Gated(y, y * -scalarValue) * x), src0, src1))

#define PEMSIM_GELU_CALL(Name, ...)                                                \
  PEMSIM_LIBRARY_CALL(                                                             \
      (class T, bool highPrecision = false, bool highPerformance = false), Name,   \
      (const LocalTensor<T>& dst, const LocalTensor<T>& src), (uint32_t dataSize), \
      library::CheckLanes(dataSize, dst, src);                                     \
      library::Map(library::kGelu, scratch, dst, dataSize, PEMSIM_OF_X(library::formula::__VA_ARGS__), src))
PEMSIM_GELU_CALL(Gelu, Gelu(x))
PEMSIM_GELU_CALL(FasterGelu, Gated(x, x * -1.702F))
PEMSIM_GELU_CALL(FasterGeluV2, FasterGeluV2(x))
#undef PEMSIM_GELU_CALL

template <class T, bool isReuseSource = false>
PEMSIM_INLINE void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize,
                         pemsim::Given<T> scalarValue)
    PEMSIM_CHECKED_BODY(Swish, , library::SelfGated<T>(dst, src, dataSize, scalarValue))

        template <class T, bool isReuseSource = false>
        PEMSIM_INLINE void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t dataSize)
            PEMSIM_CHECKED_BODY(Silu, , library::SelfGated<T>(dst, src, dataSize, 1))

}  // namespace AscendC
// NOLINTEND(performance-unnecessary-value-param)
