// The host's temporary-size functions. With the least size a call takes many small steps; with the most, the
// fewest.
#pragma once

#include "host_shape.h"
#include "scratch_sizes.h"
#include "tiling_structs.h"

namespace platform_ascendc {
class PlatformAscendC;
}

namespace pemsim {
namespace library {

struct Sizes {
  uint32_t most;
  uint32_t least;

  void To(uint32_t& maxValue, uint32_t& minValue) const {
    maxValue = most;
    minValue = least;
  }
};

inline uint32_t Dim(const ge::Shape& shape, size_t index) {
  return static_cast<uint32_t>(shape.GetDim(index));
}
inline uint32_t Elements(const ge::Shape& shape) { return static_cast<uint32_t>(shape.GetShapeSize()); }
inline uint32_t Columns(const ge::Shape& shape) { return Dim(shape, shape.GetDimNum() - 1); }
inline uint32_t RowCount(const ge::Shape& shape) {
  return Columns(shape) == 0 ? 0 : Elements(shape) / Columns(shape);
}

inline Sizes LaneSizes(Need need, uint32_t count) {
  return {need.Bytes(count == 0 ? 1 : count), need.Bytes(1)};
}
inline Sizes LaneSizes(Need need, const ge::Shape& shape) { return LaneSizes(need, Elements(shape)); }

inline Sizes RowSizes(Need need, uint32_t rows, uint32_t columns) {
  const uint32_t pitch = RoundUp(columns, 16);
  return {need.Bytes(Least(rows, kMostRows), pitch), need.Bytes(1, pitch)};
}
inline Sizes RowSizes(Need need, const ge::Shape& shape) {
  return RowSizes(need, RowCount(shape), Columns(shape));
}

inline Sizes SegmentSizes(Need need, uint32_t rows, uint32_t columns) {
  const uint32_t pitch = RoundUp(columns, kFloatsPerRepeat);
  return {RowSizes(need, rows, pitch).most, need.Bytes(1, Least(pitch, kSegment))};
}
inline Sizes SegmentSizes(Need need, const ge::Shape& shape) {
  return SegmentSizes(need, RowCount(shape), Columns(shape));
}

// For shapes that start {B, S, H}.
inline Sizes NormSizes(Need need, const ge::Shape& shape) {
  return RowSizes(need, Dim(shape, 0) * Dim(shape, 1), Dim(shape, 2));
}

inline Sizes ReduceSizes(const ge::Shape& shape, AscendC::ReducePattern pattern) {
  if (pattern == AscendC::ReducePattern::RA) return LaneSizes(kReduce, Columns(shape));
  return SegmentSizes(kReduce, RowCount(shape), Columns(shape));
}

}  // namespace library
}  // namespace pemsim

// The parameters keep their documented names, though most do not change a size here.
// NOLINTBEGIN(misc-unused-parameters, google-build-using-namespace)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
namespace AscendC {

#define PEMSIM_LIST(...) __VA_ARGS__
#define PEMSIM_SIZES(...)            \
  [&] {                              \
    using namespace pemsim::library; \
    return __VA_ARGS__;              \
  }()
#define PEMSIM_PLATFORM const platform_ascendc::PlatformAscendC& ascendcPlatform
#define PEMSIM_USUAL const ge::Shape &srcShape, uint32_t typeSize, bool isReuseSource

// A function that gives both sizes after its `Parameters`.
#define PEMSIM_MAX_MIN(Function, Parameters, ...)                                        \
  inline bool Function(PEMSIM_LIST Parameters, uint32_t& maxValue, uint32_t& minValue) { \
    PEMSIM_SIZES(__VA_ARGS__).To(maxValue, minValue);                                    \
    return true;                                                                         \
  }

// Two functions that return one size each.
#define PEMSIM_MAX_AND_MIN(Name, Parameters, ...)                                             \
  inline uint32_t Get##Name##MaxTmpSize Parameters { return PEMSIM_SIZES(__VA_ARGS__).most; } \
  inline uint32_t Get##Name##MinTmpSize Parameters { return PEMSIM_SIZES(__VA_ARGS__).least; }

// The space for n elements is maxLiveNodeCount * n * typeSize + extraBuf.
#define PEMSIM_FACTOR(Name, need, type_size, ...)                                                          \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t& maxLiveNodeCount, uint32_t& extraBuf) { \
    maxLiveNodeCount = pemsim::library::need.tiles * ((type_size) == 2 ? 2 : 1);                           \
    extraBuf = 0;                                                                                          \
  }

#define PEMSIM_LANE_SIZES(Name, ...)                                                     \
  PEMSIM_MAX_MIN(Get##Name##MaxMinTmpSize, (PEMSIM_USUAL), LaneSizes(k##Name, srcShape)) \
  PEMSIM_FACTOR(Name, k##Name, typeSize, uint32_t typeSize, )
PEMSIM_LANE_CALLS(PEMSIM_LANE_SIZES)
PEMSIM_LANE_SIZES(Exp, )

PEMSIM_MAX_MIN(GetRoundMaxMinTmpSize, (PEMSIM_PLATFORM, PEMSIM_USUAL), LaneSizes(kRound, srcShape))
PEMSIM_FACTOR(Round, kRound, typeSize, PEMSIM_PLATFORM, uint32_t typeSize, )
// Clamping needs no space. One block keeps a buffer of this size from being empty.
PEMSIM_MAX_MIN(GetClampMaxMinTmpSize, (PEMSIM_USUAL), Sizes{32, 32})
PEMSIM_FACTOR(Clamp, kRound, typeSize, uint32_t typeSize, )
PEMSIM_MAX_MIN(GetPowerMaxMinTmpSize,
               (const ge::Shape& srcShape1, const ge::Shape& srcShape2, bool typeIsInt, uint32_t typeSize,
                bool isReuseSource),
               LaneSizes(kPower, Elements(srcShape1) > 1 ? srcShape1 : srcShape2))
PEMSIM_FACTOR(Power, kPower, typeSize, bool baseIsTensor, bool expIsTensor, bool typeIsInt,
              uint32_t typeSize, )
PEMSIM_MAX_MIN(GetCumSumMaxMinTmpSize,
               (const ge::Shape& srcShape, uint32_t typeSize, bool isLastAxis, bool isReuseSource),
               RowSizes(kCumSum, RowCount(srcShape), RoundUp(Columns(srcShape), kFloatsPerRepeat)))

PEMSIM_MAX_MIN(GetSiluTmpSize, (PEMSIM_USUAL), LaneSizes(kSwish, srcShape))
PEMSIM_MAX_MIN(GetSwishTmpSize, (PEMSIM_USUAL), LaneSizes(kSwish, srcShape))
PEMSIM_MAX_MIN(GetGeluMaxMinTmpSize, (const ge::Shape& srcShape, uint32_t typeSize),
               LaneSizes(kGelu, srcShape))
PEMSIM_MAX_AND_MIN(Gelu, (const ge::Shape& srcShape, uint32_t typeSize), LaneSizes(kGelu, srcShape))
PEMSIM_FACTOR(SwiGLU, kSwiGLU, typeSize, uint32_t typeSize, )
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue, bool isReuseSource = false) {
  PEMSIM_SIZES(LaneSizes(kSwiGLU, srcShape)).To(maxValue, minValue);
}

PEMSIM_MAX_AND_MIN(SoftMax, (PEMSIM_USUAL), RowSizes(kSoftMax, srcShape))
PEMSIM_MAX_AND_MIN(LogSoftMax, (PEMSIM_USUAL), RowSizes(kSoftMax, srcShape))
PEMSIM_MAX_AND_MIN(SoftMaxFlash,
                   (const ge::Shape& srcShape, uint32_t dataTypeSize, bool isUpdate, bool isReuseSource),
                   RowSizes(kSoftMax, srcShape))
PEMSIM_MAX_AND_MIN(SoftMaxFlashV2,
                   (const ge::Shape& srcShape, uint32_t dataTypeSize1, uint32_t dataTypeSize2, bool isUpdate,
                    bool isBasicBlock = false, bool isFlashOutputBrc = false),
                   RowSizes(kSoftMax, srcShape))
PEMSIM_MAX_AND_MIN(SoftMaxGrad,
                   (const ge::Shape& srcShape, uint32_t dataTypeSize, bool isFront, bool isReuseSource),
                   RowSizes(kSoftMaxGrad, srcShape))
inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& srcShape, uint32_t dataTypeSize1,
                                           uint32_t dataTypeSize2, uint32_t& maxValue, uint32_t& minValue,
                                           bool isUpdate, bool isBasicBlock = false) {
  PEMSIM_SIZES(RowSizes(kSoftMaxFlashV3, srcShape)).To(maxValue, minValue);
}

PEMSIM_MAX_MIN(GetLayerNormMaxMinTmpSize, (PEMSIM_USUAL), NormSizes(kNorm, srcShape))
PEMSIM_MAX_MIN(GetLayerNormMaxMinTmpSize, (PEMSIM_USUAL, bool isComputeRstd, bool isOnlyOutput),
               RowSizes(kNorm, srcShape))
PEMSIM_MAX_MIN(GetLayerNormGradMaxMinTmpSize, (PEMSIM_USUAL), NormSizes(kNormGrad, srcShape))
PEMSIM_MAX_MIN(GetLayerNormGradBetaMaxMinTmpSize, (PEMSIM_USUAL), LaneSizes(kColumnSums, Dim(srcShape, 2)))
PEMSIM_MAX_MIN(GetDeepNormMaxMinTmpSize, (PEMSIM_USUAL, bool isBasicBlock), NormSizes(kNorm, srcShape))
PEMSIM_MAX_MIN(GetGroupNormMaxMinTmpSize, (PEMSIM_USUAL, uint32_t groupNum),
               RowSizes(kNorm, Dim(srcShape, 1), Dim(srcShape, 2) * Dim(srcShape, 3)))
PEMSIM_MAX_MIN(GetNormalizeMaxMinTmpSize,
               (const ge::Shape& srcShape, uint32_t typeSizeU, uint32_t typeSizeT, bool isReuseSource,
                bool isComputeRstd, bool isOnlyOutput),
               RowSizes(kNorm, srcShape))
PEMSIM_MAX_MIN(GetWelfordUpdateMaxMinTmpSize,
               (const ge::Shape& srcShape, uint32_t typeSizeT, uint32_t typeSizeU, bool isReuseSource,
                bool isInplace),
               LaneSizes(kWelfordUpdate, srcShape))
PEMSIM_MAX_MIN(GetWelfordFinalizeMaxMinTmpSize, (PEMSIM_USUAL),
               RowSizes(kWelfordFinalize, 1, Columns(srcShape)))
inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                    uint32_t& minValue, bool isBasicBlock = false) {
  PEMSIM_SIZES(RowSizes(kNorm, srcShape)).To(maxValue, minValue);
  return true;
}
inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                      uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                      uint32_t& minValue, bool isBasicBlock = false) {
  PEMSIM_SIZES(LaneSizes(kColumnSums, Dim(srcShape, 1) * Dim(srcShape, 2))).To(maxValue, minValue);
  return true;
}

#define PEMSIM_REDUCE_SIZES(Name)                                                          \
  PEMSIM_MAX_MIN(GetReduce##Name##MaxMinTmpSize,                                           \
                 (const ge::Shape& srcShape, ge::DataType dataType, ReducePattern pattern, \
                  bool isSrcInnerPad, bool isReuseSource),                                 \
                 ReduceSizes(srcShape, pattern))
PEMSIM_REDUCE_SIZES(Sum)
PEMSIM_REDUCE_SIZES(Mean)
PEMSIM_REDUCE_SIZES(Max)
PEMSIM_REDUCE_SIZES(Min)
PEMSIM_REDUCE_SIZES(Prod)
PEMSIM_REDUCE_SIZES(Any)
PEMSIM_REDUCE_SIZES(All)
PEMSIM_MAX_MIN(GetSumMaxMinTmpSize, (uint32_t n, uint32_t typeSize, bool isReuseSource),
               SegmentSizes(kReduce, 8, n))
PEMSIM_MAX_MIN(GetMeanMaxMinTmpSize,
               (uint32_t n, uint32_t srcTypeSize, uint32_t accTypeSize, bool isReuseSource),
               SegmentSizes(kReduce, 8, n))
PEMSIM_FACTOR(Mean, kReduce, typeSize, uint32_t typeSize, )

PEMSIM_MAX_MIN(GetAscendQuantMaxMinTmpSize, (const ge::Shape& srcShape, uint32_t typeSize),
               SegmentSizes(kQuant, 1, Elements(srcShape)))
PEMSIM_FACTOR(AscendQuant, kQuant, 2, )
PEMSIM_MAX_MIN(GetAscendDequantMaxMinTmpSize, (const ge::Shape& srcShape, uint32_t typeSize),
               SegmentSizes(kQuant, srcShape))
PEMSIM_FACTOR(AscendDequant, kQuant, 4, const ge::Shape& srcShape, )
#define PEMSIM_ANTIQUANT                                                                                \
  const ge::Shape &srcShape, const ge::Shape &scaleShape, bool isTranspose, ge::DataType inputDataType, \
      ge::DataType outputDataType
PEMSIM_MAX_MIN(GetAscendAntiQuantMaxMinTmpSize, (PEMSIM_ANTIQUANT), SegmentSizes(kQuant, srcShape))
PEMSIM_MAX_AND_MIN(AscendAntiQuant, (PEMSIM_ANTIQUANT), SegmentSizes(kQuant, srcShape))
PEMSIM_FACTOR(AscendAntiQuant, kQuant, 2, PEMSIM_ANTIQUANT, )

PEMSIM_MAX_MIN(GetDropOutMaxMinTmpSize, (PEMSIM_USUAL), SegmentSizes(kFilter, srcShape))
PEMSIM_MAX_AND_MIN(DropOut, (PEMSIM_USUAL), SegmentSizes(kFilter, srcShape))
#define PEMSIM_SELECT                                                                                       \
  const ge::Shape &src0Shape, const ge::Shape &src1Shape, uint32_t srcTypeSize, const ge::Shape &maskShape, \
      uint32_t maskTypeSize, bool isReuseMask
PEMSIM_MAX_MIN(GetSelectMaxMinTmpSize, (PEMSIM_SELECT), SegmentSizes(kFilter, maskShape))
PEMSIM_MAX_MIN(GetSelectWithBytesMaskMaxMinTmpSize, (PEMSIM_SELECT), SegmentSizes(kFilter, maskShape))
PEMSIM_MAX_AND_MIN(Select, (PEMSIM_SELECT), SegmentSizes(kFilter, maskShape))
PEMSIM_MAX_AND_MIN(SelectWithBytesMask, (PEMSIM_SELECT), SegmentSizes(kFilter, maskShape))

PEMSIM_MAX_MIN(GetBroadCastMaxMinTmpSize,
               (PEMSIM_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape, uint32_t typeSize,
                bool isReuseSource),
               LaneSizes(kRearrange, dstShape))
PEMSIM_MAX_MIN(GetPadMaxMinTmpSize, (const ge::Shape& srcShape, uint32_t typeSize),
               LaneSizes(kRearrange, srcShape))
PEMSIM_MAX_MIN(GetUnPadMaxMinTmpSize, (PEMSIM_PLATFORM, const ge::Shape& srcShape, uint32_t typeSize),
               LaneSizes(kRearrange, srcShape))
PEMSIM_MAX_MIN(GetTransposeMaxMinTmpSize,
               (const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn),
               LaneSizes(kRearrange, srcShape))
PEMSIM_MAX_MIN(GetConfusionTransposeMaxMinTmpSize,
               (const ge::Shape& srcShape, uint32_t typeSize, uint32_t transposeTypeIn),
               LaneSizes(kRearrange, srcShape))
PEMSIM_MAX_MIN(GetTransDataMaxMinTmpSize,
               (PEMSIM_PLATFORM, const ge::Shape& srcShape, const ge::Shape& dstShape, ge::DataType dataType,
                const TransDataConfig& config),
               LaneSizes(kTransData, Least(Elements(dstShape), kSegment)))
inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 0;
}

// A sorted element is a value and its index in 8 bytes. Atlas A2 sorts without concatenating first.
inline uint32_t GetSortTmpSize(PEMSIM_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) {
  return elemCount * 8;
}
PEMSIM_MAX_MIN(GetSortMaxMinTmpSize,
               (const ge::Shape& srcShape, ge::DataType valueType, ge::DataType indexType, bool isReuseSource,
                const SortConfig& config),
               Sizes{Elements(srcShape) * 8, Elements(srcShape) * 8})
inline uint32_t GetConcatTmpSize(PEMSIM_PLATFORM, uint32_t elemCount, uint32_t dataTypeSize) { return 0; }
PEMSIM_MAX_MIN(GetTopKMaxMinTmpSize,
               (PEMSIM_PLATFORM, int32_t inner, int32_t outter, bool isReuseSource, bool isInitIndex,
                TopKMode mode, bool isLargest, uint32_t dataTypeSize),
               Sizes{TopKBytes(inner, mode == TopKMode::TOPK_NSMALL),
                     TopKBytes(inner, mode == TopKMode::TOPK_NSMALL)})

#undef PEMSIM_LIST
#undef PEMSIM_SIZES
#undef PEMSIM_PLATFORM
#undef PEMSIM_USUAL
#undef PEMSIM_MAX_MIN
#undef PEMSIM_MAX_AND_MIN
#undef PEMSIM_FACTOR
#undef PEMSIM_LANE_SIZES
#undef PEMSIM_REDUCE_SIZES
#undef PEMSIM_ANTIQUANT
#undef PEMSIM_SELECT

}  // namespace AscendC
#pragma GCC diagnostic pop
// NOLINTEND(misc-unused-parameters, google-build-using-namespace)
