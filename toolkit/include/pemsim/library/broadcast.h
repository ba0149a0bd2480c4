// Filling a tensor by repeating another, or with an arithmetic progression.
#pragma once

#include "gather.h"

namespace pemsim::library {

// Each element of `src` fills a row of whole blocks.
template <class T>
PEMSIM_INLINE void FillRows(const Scratch& given, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            uint32_t height, uint32_t width) {
  constexpr uint32_t kLeastRows = 16;
  const Scratch scratch =
      given.Claim(kLeastRows * kBlock, RoundUp(Least(height, kMostRows), kLeastRows) * kBlock);
  const uint32_t step = Least(scratch.bytes / kBlock / kLeastRows * kLeastRows, kMostRows);
  using Bits = std::make_unsigned_t<Word<T>>;
  for (uint32_t first = 0; first < height; first += step) {
    const uint32_t rows = Least(step, height - first);
    Brcb(TensorAt<Bits>(scratch.address), src[first].template ReinterpretCast<Bits>(),
         static_cast<uint8_t>((rows + 7) / 8), {1, 8});
    AscendC::PipeBarrier<PIPE_V>();
    Convert<T, T>(RowsOf(dst[first * width], width), {scratch.address, kBlock, true}, rows, width);
  }
}

// Bytes are gathered as the halves that they convert to exactly.
template <class T>
PEMSIM_INLINE void RepeatBytes(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               uint32_t height, uint32_t width) {
  ForEachPart(kRearrange, scratch, height * width, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const uint32_t top = first / width / kBlock * kBlock;
    const Value<half> sources(pool);
    const Value<half> repeated(pool);
    Convert<half, uint8_t>(sources.rows(), RowsOf(src[top], 0), 1,
                           (first + pool.count() - 1) / width + 1 - top);
    GatherAt(repeated.tensor(), sources.tensor(), Quotient(Indices(pool, first - top * width), width));
    Store(dst[first].template ReinterpretCast<uint8_t>(), repeated);
  });
}

template <class T>
PEMSIM_INLINE void RepeatElements(const Scratch& scratch, const LocalTensor<T>& dst,
                                  const LocalTensor<T>& src, uint32_t height, uint32_t width) {
  if constexpr (sizeof(T) == 1) {
    RepeatBytes(scratch, dst, src, height, width);
  } else if (height == 1 || BytesOf<T>(width) % kBlock == 0) {
    FillRows(scratch, dst, src, height, width);
  } else {
    Rearrange(scratch, dst, src, {{width, 0}, {height, 1}});
  }
}

template <class T>
PEMSIM_INLINE void RepeatRow(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             uint32_t height, uint32_t width) {
  if (BytesOf<T>(width) % kBlock == 0) {
    RunOverRows<Opcode::kVadds, int16_t>(RowsOf(dst, width), RowsOf(src, 0), kNoOperand, height,
                                         BytesOf<T>(width) / 2);
  } else if constexpr (sizeof(T) == 1) {
    if (height != 1) Unsupported("Broadcast of bytes along axis 0 needs rows of whole 32-byte blocks");
    RepeatBytes(scratch, dst, src, width, 1);
  } else {
    Rearrange(scratch, dst, src, {{width, 1}, {height, 0}});
  }
}

template <int32_t kRank, int32_t kAxis, class T>
PEMSIM_INLINE void BroadcastAlong(const Scratch& scratch, const LocalTensor<T>& dst,
                                  const LocalTensor<T>& src, const uint32_t* to, const uint32_t* from) {
  static_assert((kRank == 1 || kRank == 2) && kAxis >= 0 && kAxis < kRank,
                "Broadcast supports one or two dimensions");
  static_assert(sizeof(T) <= 4, "Broadcast supports types of up to 32 bits");
  const uint32_t count = kRank == 1 ? to[0] : to[0] * to[kRank - 1];
  const uint32_t given = kRank == 1 ? from[0] : from[0] * from[kRank - 1];
  if (count == 0) return;
  CheckTensors(dst, count, src, given);
  if (given == 0 || count % given != 0 || (given != count && from[kAxis] != 1))
    Unsupported(
        "Broadcast: the source must have length 1 along the axis, and the destination's along any other");
  if (given == 1 || (kAxis == 1 && given != count)) {
    RepeatElements(scratch, dst, src, given, count / given);
  } else {
    RepeatRow(scratch, dst, src, count / given, given);
  }
}

}  // namespace pemsim::library

namespace AscendC {

// Each has an older name too.
#define PEMSIM_BROADCAST(Name)                                                             \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                \
  PEMSIM_INLINE void Name(                                                                 \
      const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],     \
      const uint32_t srcShape[],                                                           \
      const LocalTensor<uint8_t>& sharedTmpBuffer = LocalTensor<uint8_t>(pemsim::Place{})) \
      PEMSIM_CHECKED_BODY(Broadcast, sharedTmpBuffer,                                      \
                          library::BroadcastAlong<dim, axis>(scratch, dst, src, dstShape, srcShape))
PEMSIM_BROADCAST(Broadcast)
PEMSIM_BROADCAST(BroadCast)
#undef PEMSIM_BROADCAST

#define PEMSIM_ARANGE(Name)                                                       \
  template <class T>                                                              \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, pemsim::Given<T> firstValue, \
                          pemsim::Given<T> diffValue, int32_t count)              \
      PEMSIM_LIBRARY_BODY(, library::Progression<T>(dst, firstValue, diffValue, count))
PEMSIM_ARANGE(Arange)
PEMSIM_ARANGE(ArithProgression)
#undef PEMSIM_ARANGE

}  // namespace AscendC
