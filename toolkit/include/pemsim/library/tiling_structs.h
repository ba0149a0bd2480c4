// The library's tiling structs, and the enumerations that host and device share. The calls read only the
// shapes in a tiling, and split the work by the temporary space that they are given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../ascendc/shape_info.h"

#pragma push_macro("FIELD")
#pragma push_macro("WORD")
#undef FIELD
#undef WORD
#define FIELD(Type, name)                       \
  Type name = 0;                                \
  void set_##name(Type value) { name = value; } \
  Type get_##name() const { return name; }
#define WORD(name) FIELD(uint32_t, name)

// One type serves as the kernel's plain struct and as the host's class with accessors.
#define PEMSIM_TILING(Name, fields)                                                      \
  namespace AscendC {                                                                    \
  namespace tiling {                                                                     \
  struct Name {                                                                          \
    fields size_t GetDataSize() const { return sizeof(Name); }                           \
    void SaveToBuffer(void* buffer, size_t capacity) const {                             \
      __builtin_memcpy(buffer, this, capacity < sizeof(Name) ? capacity : sizeof(Name)); \
    }                                                                                    \
  };                                                                                     \
  }                                                                                      \
  }                                                                                      \
  namespace optiling {                                                                   \
  using AscendC::tiling::Name;                                                           \
  }                                                                                      \
  using AscendC::tiling::Name;

// clang-format off
#define PEMSIM_SOFTMAX_FIELDS \
  WORD(srcM) WORD(srcK) WORD(srcSize) WORD(outMaxM) WORD(outMaxK) WORD(outMaxSize) WORD(splitM) \
  WORD(splitK) WORD(splitSize) WORD(reduceM) WORD(reduceK) WORD(reduceSize) WORD(rangeM) WORD(tailM) \
  WORD(tailSplitSize) WORD(tailReduceSize)
PEMSIM_TILING(SoftMaxTiling, PEMSIM_SOFTMAX_FIELDS)
PEMSIM_TILING(LogSoftMaxTiling, PEMSIM_SOFTMAX_FIELDS)

PEMSIM_TILING(RmsNormTiling,
  WORD(bLength) WORD(sLength) WORD(hLength) WORD(originalHLength) FIELD(float, reciprocalOfHLength)
  WORD(mainBshLength) WORD(mainBsLength) WORD(mainBsLengthAlign) WORD(loopRound) WORD(inputTailPos)
  WORD(tailBshLength) WORD(tailBsLength))

#define PEMSIM_LAYERNORM_FIELDS \
  WORD(bLength) WORD(sLength) WORD(hLength) WORD(originalHLength) WORD(inputXSize) WORD(meanVarSize) \
  WORD(numberOfTmpBuf) WORD(meanTmpTensorPos) WORD(meanTmpTensorSize) WORD(varianceTmpTensorPos) \
  WORD(varianceTmpTensorSize) WORD(tmpBufSize) WORD(oneTmpSize) WORD(firstTmpStartPos) \
  WORD(secondTmpStartPos) WORD(thirdTmpStartPos) WORD(loopRound) WORD(inputRoundSize) WORD(inputTailSize) \
  WORD(inputTailPos) WORD(meanVarRoundSize) WORD(meanVarTailSize) WORD(meanVarTailPos) WORD(bshCurLength) \
  WORD(bsCurLength) FIELD(float, lastDimValueBack)
PEMSIM_TILING(LayerNormTiling, PEMSIM_LAYERNORM_FIELDS)
PEMSIM_TILING(DeepNormTiling, PEMSIM_LAYERNORM_FIELDS)

PEMSIM_TILING(LayerNormSeparateTiling,
  WORD(aLength) WORD(rLength) WORD(halfAddRepeatTimes) WORD(rHeadLength) FIELD(float, k2Rec)
  FIELD(float, k2RRec) WORD(inputXSize) WORD(meanVarSize) WORD(numberOfTmpBuf) WORD(varianceTmpTensorPos)
  WORD(varianceTmpTensorSize) WORD(tmpBufSize) WORD(oneTmpSize) WORD(firstTmpStartPos)
  WORD(secondTmpStartPos) WORD(thirdTmpStartPos) WORD(loopRound) WORD(inputRoundSize) WORD(inputTailSize)
  WORD(inputTailPos) WORD(meanVarRoundSize) WORD(meanVarTailSize) WORD(meanVarTailPos) WORD(arCurLength)
  WORD(aCurLength) FIELD(float, rValueBack))

PEMSIM_TILING(LayerNormGradTiling,
  WORD(stackBufferSize) WORD(bLength) WORD(sLength) WORD(hLength) WORD(originalHLength) WORD(oneCalSize)
  WORD(nohCalSize) WORD(loopNum) WORD(tailSize) WORD(nohTailSize) WORD(tmpTensorBSHPos)
  WORD(tmpTensorBSHSize) WORD(pdVarTensorPos) WORD(pdVarTensorSize) WORD(pdMeanTensorPos)
  WORD(pdMeanTensorSize) WORD(x1TensorPos) WORD(x1TensorSize) WORD(x2TensorPos) WORD(x2TensorSize)
  WORD(x3TensorPos) WORD(x3TensorSize) WORD(tmpTensorPos) WORD(tmpTensorSize) WORD(tmpTensor1Pos)
  WORD(tmpTensor1Size) WORD(tmpTensor2Pos) WORD(tmpTensor2Size) WORD(lastDimValueBack)
  WORD(lastDimValueBackMulTwo))

PEMSIM_TILING(LayerNormGradBetaTiling,
  WORD(stackBufferSize) WORD(bLength) WORD(sLength) WORD(hLength) WORD(originalHLength) WORD(bshLength)
  WORD(bsLength) WORD(oneCalSize) WORD(numberOfTmpBuf) WORD(loopRound) WORD(inputTailSize)
  WORD(inputTailPos) WORD(bsTailSize) WORD(bshCurLength) WORD(bsCurLength) WORD(gammaTempTensorPos)
  WORD(betaTempTensorPos) WORD(inputDyTmpTensorPos) WORD(resForGammaTmpTensorPos) WORD(reserved))

PEMSIM_TILING(BatchNormTiling,
  WORD(originalBLength) WORD(meanVarSize) WORD(meanTmpTensorPos) WORD(varianceTmpTensorPos)
  WORD(tmpBufSize) WORD(oneTmpSize) WORD(firstTmpStartPos) WORD(secondTmpStartPos) WORD(thirdTmpStartPos)
  WORD(loopRound) WORD(inputTailSize) WORD(inputTailPos) WORD(meanVarTailSize) WORD(meanVarTailPos)
  WORD(bshCurLength) WORD(shCurLength) FIELD(float, firstDimValueBack) WORD(castHalfRepStride)
  WORD(shCurLengthBlockNum) WORD(castHalfOutRepStride))

PEMSIM_TILING(GroupNormTiling,
  WORD(n) WORD(c) WORD(hw) WORD(g) WORD(d) WORD(hwAlignSize) WORD(dhwAlignSize) WORD(inputXSize)
  WORD(meanVarSize) WORD(numberOfTmpBuf) WORD(meanTmpTensorPos) WORD(meanTmpTensorSize)
  WORD(varianceTmpTensorPos) WORD(varianceTmpTensorSize) WORD(tmpBufSize) WORD(oneTmpSize)
  WORD(firstTmpStartPos) WORD(secondTmpStartPos) WORD(thirdTmpStartPos) WORD(loopRound)
  WORD(inputRoundSize) WORD(inputTailSize) WORD(inputTailPos) WORD(meanVarRoundSize) WORD(meanVarTailSize)
  WORD(meanVarTailPos) WORD(bshCurLength) WORD(bsCurLength) FIELD(float, factor) FIELD(bool, smallShape))

PEMSIM_TILING(TopkTiling,
  FIELD(int32_t, tmpLocalSize) FIELD(int32_t, allDataSize) FIELD(int32_t, innerDataSize) WORD(sortRepeat)
  FIELD(int32_t, mrgSortRepeat) FIELD(int32_t, kAlignFourBytes) FIELD(int32_t, kAlignTwoBytes)
  FIELD(int32_t, maskOffset) FIELD(int32_t, maskVreducev2FourBytes) FIELD(int32_t, maskVreducev2TwoBytes)
  FIELD(int32_t, mrgSortSrc1offset) FIELD(int32_t, mrgSortSrc2offset) FIELD(int32_t, mrgSortSrc3offset)
  FIELD(int32_t, mrgSortTwoQueueSrc1Offset) FIELD(int32_t, mrgFourQueueTailPara1)
  FIELD(int32_t, mrgFourQueueTailPara2) FIELD(int32_t, srcIndexOffset) WORD(copyUbToUbBlockCount)
  FIELD(int32_t, topkMrgSrc1MaskSizeOffset) FIELD(int32_t, topkNSmallSrcIndexOffset) WORD(vreduceValMask0)
  WORD(vreduceValMask1) WORD(vreduceIdxMask0) WORD(vreduceIdxMask1) FIELD(uint16_t, vreducehalfValMask0)
  FIELD(uint16_t, vreducehalfValMask1) FIELD(uint16_t, vreducehalfValMask2)
  FIELD(uint16_t, vreducehalfValMask3) FIELD(uint16_t, vreducehalfValMask4)
  FIELD(uint16_t, vreducehalfValMask5) FIELD(uint16_t, vreducehalfValMask6)
  FIELD(uint16_t, vreducehalfValMask7))

PEMSIM_TILING(PadTiling,
  WORD(srcHeight) WORD(srcWidth) WORD(srcOriWidth))

PEMSIM_TILING(UnPadTiling,
  WORD(srcHeight) WORD(srcWidth))

PEMSIM_TILING(ConfusionTransposeTiling,
  WORD(param0) WORD(param1) WORD(param2) WORD(param3) WORD(param4) WORD(param5) WORD(param6) WORD(param7)
  WORD(param8) WORD(param9) WORD(param10) WORD(param11) WORD(param12) WORD(param13) WORD(param14)
  WORD(param15) WORD(param16) WORD(param17))

// clang-format on

#undef PEMSIM_SOFTMAX_FIELDS
#undef PEMSIM_LAYERNORM_FIELDS
#undef PEMSIM_TILING
#pragma pop_macro("FIELD")
#pragma pop_macro("WORD")

namespace AscendC {

enum class ReducePattern : uint8_t { AR, RA };
enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };

enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };

struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};

struct TransDataConfig {
  DataFormat srcFormat;
  DataFormat dstFormat;
};

}  // namespace AscendC
