// The k largest or smallest elements of each row, by sorting the row in float.
#pragma once

#include "../ascendc/vector_sort.h"
#include "gather.h"
#include "tiling_structs.h"

namespace AscendC {

struct TopKInfo {
  int32_t outter = 1;
  int32_t inner = 0;
  int32_t n = 0;
};

}  // namespace AscendC

namespace pemsim::library {

template <class T>
struct TopKOperands {
  LocalTensor<T> values;
  LocalTensor<int32_t> indices;
  LocalTensor<T> src;
  const LocalTensor<int32_t>* src_indices;  // Null for each element's column.
  uint32_t k;
  float sign;  // The sort is descending, so -1 selects the smallest.
};

// Sorts the pool's lanes in place: as a whole, or each 32 apart. It overwrites the four pieces after
// `indices`.
template <bool kWhole, class W>
PEMSIM_INLINE void SortLanes(const Value<W>& keys, const Value<int32_t>& indices) {
  const Pool& pool = keys.pool();
  const auto groups = static_cast<int32_t>(pool.count() / 32);
  LocalTensor<W> sorted = TensorAt<W>(pool.base + 2 * pool.stride);
  LocalTensor<W> spare = TensorAt<W>(pool.base + 4 * pool.stride);
  const LocalTensor<uint32_t> positions = TensorAt<uint32_t>(indices.address());
  AscendC::Sort<W, kWhole>(sorted, keys.tensor(), positions, spare, groups);
  AscendC::PipeBarrier<PIPE_V>();
  Extract(keys.tensor(), positions, sorted, groups);
  AscendC::PipeBarrier<PIPE_V>();
}

// Results are padded to whole blocks. A finished row's indices are all n.
template <class T>
PEMSIM_INLINE void TopOfLongRows(const Scratch& scratch, const TopKOperands<T>& tensors,
                                 const AscendC::TopKInfo& info, const LocalTensor<bool>* finished) {
  const auto width = static_cast<uint32_t>(info.inner);
  if (finished != nullptr) Handover<HardEvent::V_S>();
  for (uint32_t row = 0; row < static_cast<uint32_t>(info.outter); ++row) {
    Pool pool{scratch.address, RoundUp(width * 4, kRepeatBytes), (1U << kTopK.tiles) - 1, 1, width, width};
    const Value<float> keys = Load(pool, tensors.src[row * width]) * tensors.sign;
    const Value<int32_t> indices = tensors.src_indices != nullptr
                                       ? LoadCopy<int32_t>(pool, *tensors.src_indices, width)
                                       : Indices<int32_t>(pool);
    SortLanes<true>(keys, indices);
    pool.columns = tensors.k;
    Store(tensors.values[row * RoundUp(tensors.k, ElementsIn<T>(kBlock))], keys * tensors.sign);
    if (finished != nullptr && Scalars(*finished)[row])
      Run<Opcode::kVdup, int32_t>({indices.address(), 0, BitsOf(info.n)}, tensors.k);
    Store(tensors.indices[row * RoundUp(tensors.k, 8)], indices);
  }
}

// Rows of 32. Results are packed.
template <class T>
PEMSIM_INLINE void TopOfShortRows(const Scratch& scratch, const TopKOperands<T>& tensors, uint32_t height) {
  constexpr uint32_t kLanes = kTopKSmallRows * 32;
  const Scratch rest(scratch.address + 3 * kLanes * 4, scratch.bytes - 3 * kLanes * 4);
  for (uint32_t first = 0; first < height; first += kTopKSmallRows) {
    const uint32_t rows = Least(kTopKSmallRows, height - first);
    Pool pool{scratch.address, kLanes * 4, (1U << kTopK.tiles) - 1, 1, kLanes, rows * 32};
    Value<float> keys = Load(pool, tensors.src[first * 32]) * tensors.sign;
    const Value<int32_t> indices(pool);
    if (tensors.src_indices != nullptr) {
      Convert<int32_t, int32_t>(indices.rows(), RowsOf((*tensors.src_indices)[first * 32], 0), 1,
                                pool.count());
    } else {
      Progression(indices.tensor(), 0, 1, 32);
      if (rows > 1)
        Convert<int32_t, int32_t>({indices.address() + 128, 128}, {indices.address(), 0}, rows - 1, 32);
    }
    SortLanes<false>(keys, indices);
    keys = Last(keys) * tensors.sign;
    const Value<T> values = Load<T>(pool, keys.tensor());
    Rearrange(rest, tensors.values[first * tensors.k], values.tensor(), {{tensors.k, 1}, {rows, 32}});
    Rearrange(rest, tensors.indices[first * tensors.k], indices.tensor(), {{tensors.k, 1}, {rows, 32}});
  }
}

template <bool kSmall, class T>
PEMSIM_INLINE void TopOfRows(const Scratch& given, const TopKOperands<T>& tensors,
                             const AscendC::TopKInfo& info, const LocalTensor<bool>* finished) {
  if (info.inner <= 0 || info.inner % 32 != 0 || info.inner > (kSmall ? 32 : 4096) ||
      tensors.k - 1 >= static_cast<uint32_t>(info.inner))
    Unsupported(
        "TopK: inner must be a multiple of 32 up to 4096, or 32 in small mode, and k from 1 to inner");
  const uint32_t bytes = TopKBytes(info.inner, kSmall);
  if constexpr (kSmall) {
    TopOfShortRows(given.Claim(bytes, bytes), tensors, info.outter);
  } else {
    TopOfLongRows(given.Claim(bytes, bytes), tensors, info, finished);
  }
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL((class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,
                     TopKMode topkMode = TopKMode::TOPK_NORMAL),
                    TopK,
                    (const LocalTensor<T>& dstValue, const LocalTensor<int32_t>& dstIndex,
                     const LocalTensor<T>& src, const LocalTensor<int32_t>& srcIndex,
                     const LocalTensor<bool>& finish),
                    (int32_t k, const TopkTiling& /*tiling*/, const TopKInfo& topKInfo,
                     bool isLargest = true),
                    library::CheckTensors(dstValue, k, src, topKInfo.outter* topKInfo.inner);
                    library::TopOfRows < topkMode == TopKMode::TOPK_NSMALL,
                    T > (scratch,
                         {dstValue, dstIndex, src, isInitIndex ? &srcIndex : nullptr,
                          static_cast<uint32_t>(k), isLargest ? 1.0F : -1.0F},
                         topKInfo, isHasfinish ? &finish : nullptr))

}  // namespace AscendC
