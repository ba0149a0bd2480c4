// Reductions of a matrix along its rows (AR) or down its columns (RA).
#pragma once

#include "formulas.h"
#include "rows.h"

namespace AscendC {

namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

}  // namespace AscendC

namespace pemsim::library {

template <class Term>
PEMSIM_INLINE auto SumOverRows(Pool& pool, uint32_t height, Term term) {
  using V = decltype(term(0));
  V sum = V::Filled(pool, 0);
  for (uint32_t row = 0; row < height; ++row) {
    const V next = term(row);
    Run<Opcode::kVadd, float>({sum.address(), next.address(), sum.address()}, pool.count());
  }
  return sum;
}

// Segments of a long row are first combined lane by lane.
template <Opcode kOpcode, bool kMean, class T>
PEMSIM_INLINE void ReduceEachRow(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const Matrix& matrix) {
  if (matrix.rows == 0 || matrix.columns == 0) return;
  const Segments segments(kReduce, scratch, matrix.rows, matrix.columns);
  const uint32_t width = segments.width;
  const auto step = [&](Rows& rows) PEMSIM_LAMBDA {
    Value<float> tile = rows.In(src, matrix.pitch);
    if (matrix.columns > width) tile = Last(tile) * 1.0F;  // A copy to accumulate into.
    for (rows.first_column = width; rows.first_column < matrix.columns; rows.first_column += width) {
      rows.tiles.columns = Least(width, matrix.columns - rows.first_column);
      const Value<float> next = rows.In(src, matrix.pitch);
      RunOverRows<kOpcode, float>(tile.rows(), next.rows(), tile.rows(), rows.tiles.rows, rows.tiles.columns);
    }
    rows.tiles.columns = width;
    Value<float> result = rows.Reduce<kOpcode>(Last(tile));
    if constexpr (kMean) result = Last(result) * (1.0F / static_cast<float>(matrix.columns));
    rows.OutPacked(dst, result);
  };
  ForEachRows(kReduce, segments.scratch, {matrix.rows, RoundUp(width, sizeof(T) == 4 ? 8 : 16), width}, step);
}

template <Opcode kOpcode, bool kMean, class T>
PEMSIM_INLINE void ReduceEachColumn(const Scratch& scratch, const LocalTensor<T>& dst,
                                    const LocalTensor<T>& src, const Matrix& matrix) {
  if constexpr (sizeof(T) == 1) {
    ForEachPart(kReduce, scratch, matrix.columns, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
      const Value<half> result = Load<half>(pool, src[first]);
      for (uint32_t row = 1; row < matrix.rows; ++row) {
        const Value<half> next = Load<half>(pool, src[row * matrix.pitch + first]);
        Run<kOpcode, half>({result.address(), next.address(), result.address()}, pool.count());
      }
      Store(dst[first], result);
    });
  } else {
    const Walk result = RowsOf(dst, 0);
    Convert<T, T>(result, RowsOf(src, 0), 1, matrix.columns);
    if (matrix.rows > 1)
      RunOverRows<kOpcode, T>(result, RowsOf(src[matrix.pitch], matrix.pitch), result, matrix.rows - 1,
                              matrix.columns);
    if constexpr (kMean)
      Run<Opcode::kVmuls, T>(
          {result.address, result.address, BitsOf(static_cast<T>(1.0F / static_cast<float>(matrix.rows)))},
          matrix.columns);
  }
}

template <Opcode kOpcode, bool kMean, class Pattern, class T>
PEMSIM_INLINE void ReduceByPattern(const Scratch& scratch, const LocalTensor<T>& dst,
                                   const LocalTensor<T>& src, const uint32_t shape[], bool padded) {
  static_assert(__is_same(T, float) || __is_same(T, half) || __is_same(T, uint8_t),
                "reducing by a pattern supports only float, half and uint8_t");
  const Matrix matrix{shape[0], RoundUp(shape[1], ElementsIn<T>(kBlock)), shape[1]};
  if (!padded && matrix.pitch != matrix.columns && matrix.rows > 1)
    Unsupported("reducing by a pattern needs rows that are padded to 32 bytes (srcInnerPad)");
  constexpr bool kEachRow = __is_same(Pattern, AscendC::Pattern::Reduce::AR);
  CheckTensors(dst, kEachRow ? matrix.rows : matrix.columns, src, matrix.rows * matrix.pitch);
  if constexpr (kEachRow) {
    ReduceEachRow<kOpcode, kMean>(scratch, dst, src, matrix);
  } else {
    static_assert(__is_same(Pattern, AscendC::Pattern::Reduce::RA), "the pattern must be AR or RA");
    ReduceEachColumn<kOpcode, kMean>(scratch, dst, src, matrix);
  }
}

// Saturates to int16_t.
template <class T>
PEMSIM_INLINE void SumOfXor(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& a,
                            const LocalTensor<T>& b, uint32_t count) {
  float total = 0;
  ForEachPart(kReduceXorSum, scratch, count, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    const Value<T> bits = formula::Xor(Load<T>(pool, a[first]), Load<T>(pool, b[first]));
    const Value<float> terms = Load(pool, bits.tensor());
    const Value<float> sum(pool);
    AscendC::ReduceSum(sum.tensor(), terms.tensor(), sum.tensor(), static_cast<int32_t>(pool.count()));
    total += *Scalars(sum.tensor());
    Handover<HardEvent::S_V>();
  });
  Run<Opcode::kVdup, T>({dst.GetPhyAddr(), 0,
                         BitsOf(static_cast<T>(total < INT16_MIN   ? INT16_MIN
                                               : total > INT16_MAX ? INT16_MAX
                                                                   : total))},
                        1);
}

}  // namespace pemsim::library

namespace AscendC {

#define PEMSIM_PATTERN_CALL(Name, opcode, is_mean)                                        \
  PEMSIM_LIBRARY_CALL((class T, class pattern, bool isReuseSource = false), Name,         \
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src),             \
                      (const uint32_t srcShape[], bool srcInnerPad),                      \
                      library::ReduceByPattern<pemsim::Opcode::opcode, is_mean, pattern>( \
                          scratch, dst, src, srcShape, srcInnerPad))
PEMSIM_PATTERN_CALL(ReduceSum, kVadd, false)
PEMSIM_PATTERN_CALL(ReduceMean, kVadd, true)
PEMSIM_PATTERN_CALL(ReduceMax, kVmax, false)
PEMSIM_PATTERN_CALL(ReduceMin, kVmin, false)
PEMSIM_PATTERN_CALL(ReduceProd, kVmul, false)
PEMSIM_PATTERN_CALL(ReduceAny, kVmax, false)
PEMSIM_PATTERN_CALL(ReduceAll, kVmin, false)
#undef PEMSIM_PATTERN_CALL

PEMSIM_LIBRARY_CALL((class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false),
                    Sum, (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const SumParams& params),
                    library::CheckTensors(dst, params.outter, src, params.outter* params.inner);
                    library::ReduceEachRow<pemsim::Opcode::kVadd, false>(scratch, dst, src,
                                                                         {params.outter, params.inner,
                                                                          params.n}))

PEMSIM_LIBRARY_CALL((class T, class accType = T, bool isReuseSource = false, bool isBasicBlock = false,
                     int32_t reduceDim = -1),
                    Mean, (const LocalTensor<T>& dst, const LocalTensor<T>& src), (const MeanParams& params),
                    library::CheckTensors(dst, params.outter, src, params.outter* params.inner);
                    library::ReduceEachRow<pemsim::Opcode::kVadd, true>(scratch, dst, src,
                                                                        {params.outter, params.inner,
                                                                         params.n}))

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false), ReduceXorSum,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                    (uint32_t calCount), library::CheckTensors(dst, 1, src0, calCount);
                    library::CheckTensors(dst, 1, src1, calCount);
                    library::SumOfXor(scratch, dst, src0, src1, calCount))

}  // namespace AscendC
