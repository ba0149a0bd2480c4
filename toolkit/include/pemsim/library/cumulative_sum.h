// Running sums along either axis of a matrix, in float.
#pragma once

#include "gather.h"
#include "rows.h"

namespace AscendC {

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

}  // namespace AscendC

namespace pemsim::library {

template <class T>
PEMSIM_INLINE void AccumulateDown(const Scratch& scratch, const LocalTensor<T>& dst,
                                  const LocalTensor<T>& src, uint32_t height, uint32_t width) {
  ForEachPart(kCumSum, scratch, width, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    Value<float> sum = Value<float>::Filled(pool, 0);
    for (uint32_t row = 0; row < height; ++row) {
      sum = Last(sum) + Load(pool, src[row * width + first]);
      Store(dst[row * width + first], sum);
    }
  });
}

// Each step adds the element twice as far to the left. A pitch of whole repeats leaves comparisons room.
template <class T>
PEMSIM_INLINE void AccumulateAlong(const Scratch& scratch, const LocalTensor<T>& dst,
                                   const LocalTensor<T>& src, uint32_t height, uint32_t width) {
  const uint32_t pitch = RoundUp(width, kFloatsPerRepeat);
  ForEachRows(kCumSum, scratch, {height, pitch, width}, [&](Rows& rows) PEMSIM_LAMBDA {
    Value<float> sum = rows.In(src, width);
    const Value<float> index = Indices<Working<T>>(rows.tiles);
    const Value<float> column = index - Quotient(index, pitch) * static_cast<float>(pitch);
    for (uint32_t distance = 1; distance < width; distance *= 2) {
      Value<float> left(rows.tiles);
      GatherAt(left.tensor(), sum.tensor(), Max(index - static_cast<float>(distance), 0.0F));
      sum = Last(sum) + Where(column > static_cast<float>(distance - 1), Last(left), 0.0F);
    }
    rows.Out(dst, width, sum);
  });
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL((class T, const CumSumConfig& config = defaultCumSumConfig), CumSum,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src),
                    (const CumSumInfo& info),
                    if constexpr (config.isLastAxis)
                        library::AccumulateAlong(scratch, dst, src, info.outter, info.inner);
                    else library::AccumulateDown(scratch, dst, src, info.outter, info.inner);
                    if constexpr (config.outputLastRow)
                        library::Convert<T, T>(library::RowsOf(lastRow, 0),
                                               library::RowsOf(dst[(info.outter - 1) * info.inner], 0), 1,
                                               info.inner))

}  // namespace AscendC
