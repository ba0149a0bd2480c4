// Padding rows, removing their padding, and changing the order of axes.
#pragma once

#include "../ascendc/vector_transpose.h"
#include "gather.h"
#include "tiling_structs.h"

namespace AscendC {

struct PadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

}  // namespace AscendC

namespace pemsim::library {

// Columns [from, to) of each row, which may start anywhere in a block.
template <class T>
PEMSIM_INLINE void FillColumns(const LocalTensor<T>& dst, uint32_t height, uint32_t pitch, uint32_t from,
                               uint32_t to, T value) {
  constexpr uint32_t kPerBlock = ElementsIn<T>(kBlock);
  for (uint32_t block = from / kPerBlock * kPerBlock; block < to && from < to; block += kPerBlock) {
    const uint64_t bits[] = {((uint64_t{1} << Least(to - block, kPerBlock)) - 1) &
                                 (UINT64_MAX << (from > block ? from - block : 0)),
                             0};
    const uint32_t blocks = pitch / kPerBlock;
    const uint32_t step = blocks <= UINT8_MAX ? AscendC::MAX_REPEAT_TIMES : 1;
    for (uint32_t row = 0; row < height; row += step)
      AscendC::Duplicate(dst[row * pitch + block], value, bits, Least(step, height - row), 1,
                         step == 1 ? 0 : blocks);
  }
  AscendC::ResetMask();
  AscendC::PipeBarrier<PIPE_V>();
}

template <class T>
PEMSIM_INLINE void PadRows(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const AscendC::PadParams& params, const PadTiling& tiling) {
  const uint32_t width = tiling.srcWidth;
  const uint32_t pitch = RoundUp(width, ElementsIn<T>(kBlock));
  const uint32_t end = params.leftPad + (pitch == width ? tiling.srcOriWidth : width);
  if (end + params.rightPad > pitch || (pitch == width && params.leftPad != 0))
    Unsupported(
        "Pad: the padding must fit in the row's last block, and aligned rows take it only on the right");
  if (pitch == width) {
    Convert<T, T>(RowsOf(dst, 0), RowsOf(src, 0), 1, tiling.srcHeight * width);
  } else {
    ForEachPart(kRearrange, scratch, tiling.srcHeight * pitch, [&](Pool& pool, uint32_t first) PEMSIM_LAMBDA {
      auto index = SourceIndices(pool, first, {{pitch, 1}, {tiling.srcHeight, width}}) -
                   static_cast<float>(params.leftPad);
      GatherAt(dst[first], src,
               Min(Max(Last(index), 0.0F), static_cast<float>(tiling.srcHeight * width - 1)));
    });
  }
  FillColumns(dst, tiling.srcHeight, pitch, 0, params.leftPad, static_cast<T>(params.padValue));
  FillColumns(dst, tiling.srcHeight, pitch, end, end + params.rightPad, static_cast<T>(params.padValue));
}

// B batches of N heads, each S by D. An NZ matrix is strips of 16 columns, one after the other.
template <class T>
PEMSIM_INLINE void TransposeHeads(const Scratch& scratch, const LocalTensor<T>& dst,
                                  const LocalTensor<T>& src, AscendC::TransposeType type,
                                  const ConfusionTransposeTiling& tiling) {
  using Type = AscendC::TransposeType;
  const uint32_t heads = tiling.param1;
  const uint32_t height = tiling.param2;
  const uint32_t width = tiling.param3;
  const uint32_t head = height * width;
  const Axis lanes{16, 1};
  const Axis strips{width / 16, height * 16};
  const Axis rows{height, 16};
  const Axis each_head{heads, head};
  // With whole strips, heads side by side in one NZ matrix lie just as separate ones do.
  Axis axes[] = {lanes, rows, strips, each_head, {tiling.param0, heads * head}};
  const auto order = [&](const Axis& inner, const Axis& middle, const Axis& outer) PEMSIM_LAMBDA {
    axes[1] = inner;
    axes[2] = middle;
    axes[3] = outer;
  };
  if (type == Type::TRANSPOSE_ND2ND_ONLY) {
    axes[0] = {tiling.param0, tiling.param1};
    order({tiling.param1, 1}, {1, 0}, {1, 0});
    axes[4] = {1, 0};
  } else if (width % 16 != 0 || height % 16 != 0 || (type == Type::TRANSPOSE_NZ2NZ_0213 && heads % 16 != 0)) {
    Unsupported("Transpose supports only NZ matrices whose sides are multiples of 16");
  } else if (type == Type::TRANSPOSE_NZ2ND_0213 || type == Type::TRANSPOSE_NZ2ND_012_WITHOUT_N) {
    order(strips, each_head, rows);
  } else if (type == Type::TRANSPOSE_NZ2NZ_0213) {
    order(each_head, strips, rows);
  } else if (type == Type::TRANSPOSE_NZ2ND_012_WITH_N) {
    order(strips, rows, each_head);
  } else if (type != Type::TRANSPOSE_NZ2NZ_012_WITH_N && type != Type::TRANSPOSE_NZ2NZ_012_WITHOUT_N) {
    Unsupported("Transpose with a tiling does not support this TransposeType");
  }
  Rearrange(scratch, dst, src, axes);
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL((class T), Pad,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& padParams),
                    (const PadTiling& tiling), library::PadRows(scratch, dst, src, padParams, tiling))

// As documented, leftPad has no effect.
PEMSIM_LIBRARY_CALL((class T), UnPad,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& unPadParams),
                    (const UnPadTiling& tiling),
                    library::Rearrange(scratch, dst, src,
                                       {{tiling.srcWidth - unPadParams.rightPad, 1},
                                        {tiling.srcHeight, tiling.srcWidth}}))

#define PEMSIM_TRANSPOSE(Name)                                                                 \
  PEMSIM_LIBRARY_CALL((class T), Name, (const LocalTensor<T>& dst, const LocalTensor<T>& src), \
                      (TransposeType transposeType, const ConfusionTransposeTiling& tiling),   \
                      library::TransposeHeads(scratch, dst, src, transposeType, tiling))
PEMSIM_TRANSPOSE(Transpose)
PEMSIM_TRANSPOSE(ConfusionTranspose)
#undef PEMSIM_TRANSPOSE

}  // namespace AscendC
