// Softmax over a row that arrives in parts, carrying each row's maximum and sum from call to call.
#pragma once

#include "softmax.h"

namespace AscendC {

struct SoftMaxParams {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  uint32_t loopCnt = 1;
  uint32_t splitMeanCnt = 8;
  float alpha = 0.9375F;
};

}  // namespace AscendC

namespace pemsim::library {

template <class T, class U>
struct FlashOperands {
  LocalTensor<T> dst;
  LocalTensor<U> sum;
  LocalTensor<U> max;
  LocalTensor<T> src;
  LocalTensor<T> rescale;
  LocalTensor<U> old_sum;
  LocalTensor<U> old_max;
};

// The first version also divides by the sum. With kPacked, statistics take one element a row instead of a
// block.
template <bool kDivides, bool kPacked, class T, class U, class Layout>
PEMSIM_INLINE void FlashSoftmax(const Scratch& scratch, const FlashOperands<T, U>& tensors,
                                const Layout& layout, bool update, const LocalTensor<U>* own_max = nullptr) {
  ForEachRows(kSoftMax, scratch, layout.matrix, [&](Rows& rows) PEMSIM_LAMBDA {
    const auto in = [&](const auto& tensor)
                        PEMSIM_LAMBDA { return kPacked ? rows.InPacked(tensor) : rows.InBlocks(tensor); };
    const auto out = [&](const auto& tensor, const Value<float>& values) PEMSIM_LAMBDA {
      kPacked ? rows.OutPacked(tensor, values) : rows.OutBlocks(tensor, values);
    };
    Value<float> x = layout.In(rows, tensors.src);
    Value<float> max = rows.Reduce<Opcode::kVmax>(x);
    if (update && own_max != nullptr) out(*own_max, max);
    if (update) max = Max(Last(max), in(tensors.old_max));
    x = Exp(rows.ByRow<Opcode::kVsub>(Last(x), max));
    Value<float> sum = rows.Sum(x);
    if (update) {
      const Value<float> rescale = Exp(in(tensors.old_max) - max);
      const Value<float> carried = in(tensors.old_sum) * rescale;
      sum = Last(sum) + carried;
      out(tensors.rescale, kDivides ? carried / sum : Value<float>(rescale));
    }
    out(tensors.sum, sum);
    out(tensors.max, max);
    if constexpr (kDivides) x = rows.ByRow<Opcode::kVdiv>(Last(x), sum);
    layout.Out(rows, tensors.dst, x);
  });
}

// Moves each eighth of a row by `gain` times its mean's distance from the row's. The documents take an
// eighth's mean over one of the first eight repeats and one block of each later repeat.
template <class V>
PEMSIM_INLINE V ShiftEighths(Rows& rows, const V& x, const V& mean, float gain) {
  constexpr uint32_t kParts = 8;
  const uint32_t height = rows.tiles.rows;
  const uint32_t width = rows.tiles.columns / kParts;
  const V later(rows.tiles);
  RunOverRows<Opcode::kVdup, float>(later.rows(), kNoOperand, kNoOperand, height, kFloatsPerRepeat);
  for (uint32_t column = kParts * kFloatsPerRepeat; column < rows.tiles.columns; column += kFloatsPerRepeat)
    RunOverRows<Opcode::kVadd, float>(later.rows(), x.rows(column), later.rows(), height, kFloatsPerRepeat);
  V shifted(rows.tiles);
  for (uint32_t part = 0; part < kParts; ++part) {
    V shift = rows.ReduceNarrow<Opcode::kVadd>(x.address() + part * kRepeatBytes, kFloatsPerRepeat);
    shift = Last(shift) + rows.ReduceNarrow<Opcode::kVadd>(later.address() + part * kBlock, 8);
    shift = (mean - Last(shift) * (1.0F / static_cast<float>(width))) * gain;
    RunOverRows<Opcode::kVsub, float>(shifted.rows(part * width), x.rows(part * width), shift.spread(),
                                      height, width);
  }
  return shifted;
}

template <bool kUpdate, class T, class U>
PEMSIM_INLINE void ShiftedFlashSoftmax(const Scratch& scratch, const FlashOperands<T, U>& tensors,
                                       const LocalTensor<U>& means, const LocalTensor<U>& old_means,
                                       const AscendC::SoftMaxParams& params) {
  if (params.srcK < 512 || params.srcK % 64 != 0 || params.splitMeanCnt != 8)
    Unsupported("SoftmaxFlashV3: srcK must be a multiple of 64 from 512 up, and splitMeanCnt must be 8");
  const float gain = params.alpha / (1 - params.alpha);
  const auto calls = static_cast<float>(params.loopCnt);
  ForEachRows(
      kSoftMaxFlashV3, scratch, {params.srcM, params.srcK, params.srcK}, [&](Rows& rows) PEMSIM_LAMBDA {
        Value<float> x = rows.In(tensors.src, params.srcK);
        const Value<float> own_mean = rows.Mean(x);
        x = ShiftEighths(rows, x, own_mean, gain);
        const Value<float> mean = kUpdate ? (rows.InBlocks(old_means) * (calls - 1) + own_mean) * (1 / calls)
                                          : Value<float>(own_mean);
        const Value<float> shift = (own_mean - mean) * gain;
        const Value<float> old_max =
            kUpdate ? (rows.InBlocks(old_means) - mean) * gain + rows.InBlocks(tensors.old_max)
                    : Value<float>(shift);
        Value<float> max = rows.Reduce<Opcode::kVmax>(x) + shift;
        if constexpr (kUpdate) max = Max(Last(max), old_max);
        x = Exp(rows.ByRow<Opcode::kVsub>(Last(x), max - shift));
        Value<float> sum = rows.Sum(x);
        if constexpr (kUpdate) {
          const Value<float> rescale = Exp(old_max - max);
          sum = Last(sum) + rescale * rows.InBlocks(tensors.old_sum);
          rows.OutBlocks(tensors.rescale, rescale);
        }
        rows.OutBlocks(means, mean);
        rows.OutBlocks(tensors.sum, sum);
        rows.OutBlocks(tensors.max, max);
        rows.Out(tensors.dst, params.srcK, x);
      });
}

}  // namespace pemsim::library

namespace AscendC {

#define PEMSIM_FLASH_CARRIED \
  const LocalTensor<T>&expMax, const LocalTensor<U>&inSum, const LocalTensor<U>&inMax
#define PEMSIM_FLASH_OPERANDS \
  library::FlashOperands<T, U> { dst, sum, max, src, expMax, inSum, inMax }
#define PEMSIM_FLASH_FLAGS                                                                                   \
  bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG

PEMSIM_LIBRARY_CALL((class T, bool isReuseSource = false, bool isBasicBlock = false, class U), SoftmaxFlash,
                    (PEMSIM_SOFTMAX_OPERANDS, PEMSIM_FLASH_CARRIED),
                    (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& shape = {}),
                    library::FlashSoftmax<true, false>(scratch, PEMSIM_FLASH_OPERANDS,
                                                       library::SoftmaxLayout<false>(src, tiling, shape),
                                                       isUpdate))

PEMSIM_LIBRARY_CALL((class T, PEMSIM_FLASH_FLAGS, class U), SoftmaxFlashV2,
                    (PEMSIM_SOFTMAX_OPERANDS, PEMSIM_FLASH_CARRIED), (PEMSIM_SOFTMAX_SHAPE),
                    library::FlashSoftmax<false, config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC>(
                        scratch, PEMSIM_FLASH_OPERANDS, PEMSIM_SOFTMAX_LAYOUT(shape, config), isUpdate))

PEMSIM_LIBRARY_CALL((class T, PEMSIM_FLASH_FLAGS, class U), SoftmaxFlashV2,
                    (const LocalTensor<T>& dst, const LocalTensor<U>& reduceMax, const LocalTensor<U>& sum,
                     const LocalTensor<U>& max, const LocalTensor<T>& src, const LocalTensor<T>& expMax,
                     const LocalTensor<U>& inSum, const LocalTensor<T>& inMax),
                    (PEMSIM_SOFTMAX_SHAPE),
                    static_assert(config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC,
                                  "SoftmaxFlashV2 gives reduceMax only in mode SOFTMAX_OUTPUT_WITHOUT_BRC");
                    library::FlashSoftmax<false, true>(scratch, PEMSIM_FLASH_OPERANDS,
                                                       PEMSIM_SOFTMAX_LAYOUT(shape, config), isUpdate,
                                                       &reduceMax))

PEMSIM_LIBRARY_CALL((class T, class U, PEMSIM_FLASH_FLAGS), SoftmaxFlashV3,
                    (const LocalTensor<T>& dst, const LocalTensor<U>& mean, const LocalTensor<U>& sum,
                     const LocalTensor<U>& max, const LocalTensor<T>& src, const LocalTensor<T>& expMax,
                     const LocalTensor<U>& inMean, const LocalTensor<U>& inSum, const LocalTensor<U>& inMax),
                    (const SoftMaxTiling& /*tiling*/, const SoftMaxParams& params),
                    library::ShiftedFlashSoftmax<isUpdate>(scratch, PEMSIM_FLASH_OPERANDS, mean, inMean,
                                                           params))

#undef PEMSIM_FLASH_CARRIED
#undef PEMSIM_FLASH_OPERANDS
#undef PEMSIM_FLASH_FLAGS

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shapeInfo,
                                                 uint32_t /*dataTypeSize1*/, uint32_t dataTypeSize2,
                                                 uint32_t localWorkSpaceSize, bool /*isUpdate*/ = false,
                                                 bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false,
                                                 bool /*isFlashOutputBrc*/ = false) {
  return pemsim::library::SoftmaxTilingOf<SoftMaxTiling>(pemsim::library::kSoftMax, shapeInfo.srcM,
                                                         shapeInfo.srcK, dataTypeSize2, localWorkSpaceSize);
}

// Undocumented. The space is counted in floats.
template <class... Flags>
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t srcM, uint32_t srcK, uint32_t dataTypeSize1,
                                                     uint32_t dataTypeSize2, uint32_t space, Flags... flags) {
  return SoftMaxFlashV2TilingFunc({srcM, srcK, srcM, srcK}, dataTypeSize1, dataTypeSize2,
                                  space * sizeof(float), flags...);
}

}  // namespace AscendC
