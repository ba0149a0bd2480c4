// Moving elements by computed indices, for layouts that whole blocks cannot express.
#pragma once

#include "value.h"

namespace pemsim::library {

// One axis of a destination: how long it is, and how many source elements a step along it skips.
struct Axis {
  uint32_t length;
  uint32_t stride;
};

// Exact, since indices within UB are far below float's 2^24.
template <class V>
PEMSIM_INLINE V Quotient(const V& index, uint32_t divisor) {
  return Floor((index + 0.5F) * (1.0F / static_cast<float>(divisor)));
}

// dst[i] = src[index[i]], over the index's pool.
template <class T, class V>
PEMSIM_INLINE void GatherAt(const LocalTensor<T>& dst, const LocalTensor<T>& src, V index) {
  using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  static_assert(sizeof(T) == sizeof(Bits), "this rearrangement supports only 16-bit and 32-bit types");
  const auto offsets =
      (Last(index) * static_cast<float>(sizeof(T)))
          .template Then<Opcode::kVconv, int32_t>(0, static_cast<uint64_t>(AscendC::RoundMode::CAST_RINT));
  Gather(dst.template ReinterpretCast<Bits>(), src.template ReinterpretCast<Bits>(),
         TensorAt<uint32_t>(offsets.address()), 0, offsets.pool().count());
  AscendC::PipeBarrier<PIPE_V>();
}

// The source index of each lane, for a destination whose axes are listed innermost first.
template <class W = float, size_t kRank>
PEMSIM_INLINE Value<W> SourceIndices(Pool& pool, uint32_t first, const Axis (&axes)[kRank]) {
  Value<W> rest = Indices<W>(pool, first);
  Value<W> index = rest * static_cast<W>(axes[0].stride);
  // Each step outwards replaces a whole inner axis by its own stride.
#pragma unroll
  for (size_t i = 1; i < kRank; ++i) {
    rest = Quotient(rest, axes[i - 1].length);
    index = Last(index) +
            rest * (static_cast<W>(axes[i].stride) - static_cast<W>(axes[i - 1].stride * axes[i - 1].length));
  }
  return index;
}

template <class T, size_t kRank>
PEMSIM_INLINE void Rearrange(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const Axis (&axes)[kRank]) {
  uint32_t count = 1;
  for (const Axis& axis : axes) count *= axis.length;
  ForEachPart(kRearrange, scratch, count, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    GatherAt(dst[first], src, SourceIndices(pool, first, axes));
  });
}

}  // namespace pemsim::library
