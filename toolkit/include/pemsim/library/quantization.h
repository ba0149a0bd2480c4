// Quantising to int8_t, and the two ways back. Each computes in the type that the documents give.
#pragma once

#include "gather.h"
#include "rows.h"

namespace AscendC {

struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

// NOLINTBEGIN(performance-unnecessary-value-param)
namespace pemsim::library {

// Adds or multiplies by a factor, which is one number or a vector with an element for each column.
template <Opcode kOpcode, class W, class T>
PEMSIM_INLINE Value<W> ApplyFactor(Rows& /*rows*/, Value<W> tile, T number) {
  return kOpcode == Opcode::kVadd ? Last(tile) + static_cast<W>(number) : Last(tile) * static_cast<W>(number);
}

template <Opcode kOpcode, class W, class T>
PEMSIM_INLINE Value<W> ApplyFactor(Rows& rows, Value<W> tile, LocalTensor<T> vector) {
  if constexpr (__is_same(T, uint64_t)) {
    // The factor is the float in the lower word.
    Pool row = rows.tiles;
    row.rows = 1;
    const Value<W> factors(row);
    GatherAt(factors.tensor(), vector[rows.first_column].template ReinterpretCast<W>(),
             Indices<W>(row) * 2.0F);
    RunOverRows<kOpcode, W>(tile.rows(), tile.rows(), {factors.address()}, rows.tiles.rows, row.columns);
    return tile;
  } else {
    return rows.ByColumn<kOpcode>(Last(tile), vector);
  }
}

template <class T, class Scale, class Offset>
PEMSIM_INLINE void Quantize(const Scratch& scratch, const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,
                            const Scale& scale, const Offset& offset, uint32_t channels, uint32_t count) {
  if (count == 0) return;
  if (channels == 0 || count % channels != 0)
    Unsupported("AscendQuant: the count must be a multiple of the number of scales");
  ForEachTile(kQuant, scratch, count / channels, channels, [&](Rows& rows) PEMSIM_LAMBDA {
    Value<half> scaled = ApplyFactor<Opcode::kVmul>(rows, rows.In<half>(src, channels), scale);
    rows.Out(dst, channels, ApplyFactor<Opcode::kVadd>(rows, Last(scaled), offset));
  });
}

template <AscendC::DeQuantMode kMode, class T, class Scale>
PEMSIM_INLINE void Dequantize(const Scratch& scratch, const LocalTensor<T>& dst,
                              const LocalTensor<int32_t>& src, const Scale& scale,
                              AscendC::DequantParams shape) {
  if (shape.calCount == 0) return;
  if (kMode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 &&
      BytesOf<T>(shape.calCount) % kBlock == 0 && shape.n % shape.calCount == 0)
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  ForEachTile(kQuant, scratch, shape.m, shape.calCount, [&](Rows& rows) PEMSIM_LAMBDA {
    if (shape.n == rows.tiles.pitch && Apart(dst, shape.m * shape.n, src, shape.m * shape.n) &&
        Apart(dst, shape.m * shape.n, scale, shape.calCount))
      rows.tiles.EndIn(dst[rows.first * shape.n + rows.first_column]);
    rows.Out(dst, RoundUp(shape.n, ElementsIn<T>(kBlock)),
             ApplyFactor<Opcode::kVmul>(rows, rows.In(src, shape.n), scale));
  });
}

template <class T>
using AntiQuantLane = std::conditional_t<__is_same(T, half), half, float>;

template <class T, class Source>
PEMSIM_INLINE void AntiQuantizeAll(const Scratch& scratch, const LocalTensor<T>& dst,
                                   const LocalTensor<Source>& src, T offset, T scale) {
  using W = AntiQuantLane<T>;
  ForEachPart(kQuant, scratch, src.GetSize(), [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
    Store(dst[first], (Load<W>(pool, src[first]) + static_cast<W>(offset)) * static_cast<W>(scale));
  });
}

// The source is [k, n], or transposed [n, k]. Groups along k share their factors. `offset` may be null.
template <bool kTransposed, class T, class Source>
PEMSIM_INLINE void AntiQuantizeGroups(const Scratch& scratch, const LocalTensor<T>& dst,
                                      const LocalTensor<Source>& src, const LocalTensor<T>* offset,
                                      const LocalTensor<T>& scale, uint32_t k,
                                      const AscendC::AntiQuantShapeInfo& shape) {
  using W = AntiQuantLane<T>;
  const uint32_t n = k == 0 ? 0 : src.GetSize() / k;
  uint32_t groups = kTransposed ? shape.scaleWidth : shape.scaleHeight;
  if (groups == 0) groups = scale.GetShapeInfo().shape[kTransposed];
  if (groups == 0 && offset != nullptr) groups = offset->GetShapeInfo().shape[kTransposed];
  if (groups == 0 || k % groups != 0)
    Unsupported(
        "AscendAntiQuant: the scale needs a shape, from shapeInfo or SetShapeInfo, whose groups divide k");
  const uint32_t size = k / groups;
  const uint32_t pitch = kTransposed ? k : n;
  for (uint32_t group = 0; group < groups; ++group) {
    const uint32_t start = group * size * (kTransposed ? 1 : n);
    ForEachTile(kQuant, scratch, kTransposed ? n : size, kTransposed ? size : n,
                [&](Rows& rows) PEMSIM_LAMBDA {
                  Value<W> x = rows.In<W>(src[start], pitch);
                  if constexpr (kTransposed) {
                    if (offset != nullptr)
                      x = rows.ByRow<Opcode::kVadd>(Last(x), rows.InPacked<W>((*offset)[group], groups));
                    x = rows.ByRow<Opcode::kVmul>(Last(x), rows.InPacked<W>(scale[group], groups));
                  } else {
                    if (offset != nullptr) x = rows.ByColumn<Opcode::kVadd>(Last(x), (*offset)[group * n]);
                    x = rows.ByColumn<Opcode::kVmul>(Last(x), scale[group * n]);
                  }
                  rows.Out(dst[start], pitch, x);
                });
  }
}

}  // namespace pemsim::library
// NOLINTEND(performance-unnecessary-value-param)

namespace AscendC {

// A count in the configuration overrides the argument.
#define PEMSIM_QUANT(Parameters, channels, all)                                                          \
  PEMSIM_LIBRARY_CALL(                                                                                   \
      (class T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG), \
      AscendQuant, (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src), Parameters,              \
      const uint32_t count = config.calcCount != 0 ? config.calcCount : all;                             \
      library::Quantize(scratch, dst, src, scale, offset,                                                \
                        config.scaleCount != 0 ? config.scaleCount : channels, count))
PEMSIM_QUANT((float scale, float offset, uint32_t calCount), count, calCount)
PEMSIM_QUANT((float scale, float offset), count, src.GetSize())
PEMSIM_QUANT((const LocalTensor<T>& scale, pemsim::Given<T> offset, uint32_t scaleCount, uint32_t calCount),
             scaleCount, calCount)
PEMSIM_QUANT((const LocalTensor<T>& scale, pemsim::Given<T> offset), scale.GetSize(), src.GetSize())
PEMSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scaleCount,
              uint32_t /*offsetCount*/, uint32_t calCount),
             scaleCount, calCount)
PEMSIM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), scale.GetSize(), src.GetSize())
#undef PEMSIM_QUANT

#define PEMSIM_DEQUANT_TYPES class T, class scaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW
#define PEMSIM_DEQUANT_TENSORS const LocalTensor<T>&dst, const LocalTensor<int32_t>&src
PEMSIM_LIBRARY_CALL((PEMSIM_DEQUANT_TYPES), AscendDequant,
                    (PEMSIM_DEQUANT_TENSORS, const LocalTensor<scaleT>& deqScale),
                    (const DequantParams& params), library::CheckTensors(dst, 1, src, 1);
                    library::Dequantize<mode>(scratch, dst, src, deqScale, params))
PEMSIM_LIBRARY_CALL((PEMSIM_DEQUANT_TYPES, pemsim::If<!__is_class(scaleT)> = 0), AscendDequant,
                    (PEMSIM_DEQUANT_TENSORS, scaleT deqScale), (const DequantParams& params),
                    library::CheckTensors(dst, 1, src, 1);
                    library::Dequantize<mode>(scratch, dst, src, deqScale, params))
PEMSIM_COUNTED_CALL((PEMSIM_DEQUANT_TYPES), AscendDequant,
                    (PEMSIM_DEQUANT_TENSORS, const LocalTensor<scaleT>& deqScale), deqScale,
                    library::CheckTensors(dst, 1, src, 1);
                    library::Dequantize<mode>(scratch, dst, src, deqScale, {1, src.GetSize(), count}))
#undef PEMSIM_DEQUANT_TYPES
#undef PEMSIM_DEQUANT_TENSORS

#define PEMSIM_ANTIQUANT(Factors, ...)                                                          \
  PEMSIM_LIBRARY_CALL(                                                                          \
      (class Source, class T, bool isTranspose), AscendAntiQuant,                               \
      (const LocalTensor<T>& dst, const LocalTensor<Source>& src, PEMSIM_UNPAREN Factors),      \
      ([[maybe_unused]] uint32_t k, [[maybe_unused]] const AntiQuantShapeInfo& shapeInfo = {}), \
      library::CheckTensors(dst, 1, src, 1);                                                    \
      library::__VA_ARGS__)
PEMSIM_ANTIQUANT((const LocalTensor<T>& offset, const LocalTensor<T>& scale),
                 AntiQuantizeGroups<isTranspose>(scratch, dst, src, &offset, scale, k, shapeInfo))
PEMSIM_ANTIQUANT((const LocalTensor<T>& scale),
                 AntiQuantizeGroups<isTranspose, T>(scratch, dst, src, nullptr, scale, k, shapeInfo))
PEMSIM_ANTIQUANT((pemsim::Given<T> offset, pemsim::Given<T> scale),
                 AntiQuantizeAll<T>(scratch, dst, src, offset, scale))
PEMSIM_ANTIQUANT((pemsim::Given<T> scale), AntiQuantizeAll<T>(scratch, dst, src, 0, scale))
#undef PEMSIM_ANTIQUANT

}  // namespace AscendC
