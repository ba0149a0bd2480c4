// BilinearInterpolation: sums of gathered blocks, each times a weight.
#pragma once

#include "../ascendc/vector_arithmetic.h"
#include "../ascendc/vector_gather.h"

namespace AscendC {

// Each of the vRepeat results sums hRepeat repeats of gathered blocks. With repeatMode each block has a
// weight of its own in src1, and otherwise each repeat has.
template <class T>
PEMSIM_INLINE void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                                         const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1,
                                         pemsim::Mask mask, uint8_t hRepeat, bool repeatMode,
                                         uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                                         const LocalTensor<uint8_t>& sharedTmpBuffer) {
  pemsim::RequireWithin<pemsim::FieldLimit::kInterpolationRepeats>(hRepeat);
  pemsim::RequireWithin<pemsim::FieldLimit::kInterpolationRepeats>(vRepeat);
  if (vRepeat > 1) pemsim::RequireWithin<pemsim::FieldLimit::kInterpolationOffset>(vROffset);
  constexpr uint32_t kLanes = pemsim::ElementsIn<T>(ONE_REPEAT_BYTE_SIZE);
  constexpr uint32_t kBlocks = DEFAULT_BLK_NUM;
  const uint32_t weight_blocks = repeatMode ? kBlocks : 1;
  const uint32_t weight_repeats = (hRepeat * vRepeat * weight_blocks + kBlocks - 1) / kBlocks;
  const LocalTensor<T> products = sharedTmpBuffer.ReinterpretCast<T>();
  const LocalTensor<T> weights = products[hRepeat * kLanes];
  // A whole number of blocks of src1 at a time.
  constexpr uint32_t kMostRepeats = MAX_REPEAT_TIMES - 1;
  for (uint32_t done = 0; done < weight_repeats; done += kMostRepeats)
    Brcb(weights[done * kLanes], src1[done * kBlocks], min(weight_repeats - done, kMostRepeats),
         {1, kBlocks});
  for (uint32_t row = 0; row < vRepeat; ++row) {
    const LocalTensor<T> sum = dst[row * vROffset];
    const uint8_t step = dstBlkStride;
    pipe_barrier(PIPE_V);
    Gatherb(products, src0, src0Offset[row * hRepeat * kBlocks], hRepeat, {1, kBlocks});
    pipe_barrier(PIPE_V);
    Mul(products, products, weights[row * hRepeat * weight_blocks * (kLanes / kBlocks)], mask, hRepeat,
        {1, 1, repeatMode, kBlocks, kBlocks, static_cast<uint8_t>(weight_blocks)});
    pipe_barrier(PIPE_V);
    Muls(sum, products, T(1), mask, 1, {step, 1, 0, 0});
    for (uint32_t i = 1; i < hRepeat; ++i) {
      pipe_barrier(PIPE_V);
      Add(sum, sum, products[i * kLanes], mask, 1, {step, step, 1, 0, 0, 0});
    }
  }
}

}  // namespace AscendC
