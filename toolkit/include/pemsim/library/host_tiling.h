// The host side of the high-level library: tiling functions here, and temporary sizes in host_sizes.h. It
// compiles as C++11.
#pragma once

#include "host_sizes.h"
#include "securec.h"  // Tiling code calls memcpy_s without including this.
#include "softmax_tiling.h"

namespace pemsim {
namespace library {

template <class Tiling>
void TileSoftmax(Need need, const ge::Shape& shape, uint32_t stat_size, uint32_t bytes, Tiling& tiling) {
  tiling = SoftmaxTilingOf<Tiling>(need, RowCount(shape), Columns(shape), stat_size, bytes);
}

// From {B, S, H} or {B, S, H, original H}.
template <class Tiling>
void TileNorm(const ge::Shape& shape, Tiling& tiling) {
  tiling = {};
  tiling.bLength = Dim(shape, 0);
  tiling.sLength = Dim(shape, 1);
  tiling.hLength = Dim(shape, 2);
  tiling.originalHLength = Columns(shape);
}

template <class Tiling>
void TileLayerNorm(const ge::Shape& shape, uint32_t columns, Tiling& tiling) {
  TileNorm(shape, tiling);
  tiling.originalHLength = columns;
  tiling.meanVarSize = tiling.bLength * tiling.sLength;
  tiling.inputXSize = tiling.meanVarSize * tiling.hLength;
  tiling.lastDimValueBack = 1.0F / static_cast<float>(columns);
}

}  // namespace library
}  // namespace pemsim

namespace AscendC {

inline void SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize, uint32_t localWorkSpaceSize,
                              SoftMaxTiling& tiling) {
  pemsim::library::TileSoftmax(pemsim::library::kSoftMax, srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}

inline void LogSoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                 uint32_t localWorkSpaceSize, LogSoftMaxTiling& tiling) {
  pemsim::library::TileSoftmax(pemsim::library::kSoftMax, srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}

inline void SoftMaxFlashTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                   uint32_t localWorkSpaceSize, SoftMaxTiling& tiling,
                                   bool /*isUpdate*/ = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize, localWorkSpaceSize, tiling);
}

inline void SoftMaxFlashV2TilingFunc(const ge::Shape& srcShape, uint32_t /*dataTypeSize1*/,
                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                     SoftMaxTiling& tiling, bool /*isUpdate*/, bool /*isBasicBlock*/ = false,
                                     bool /*isFlashOutputBrc*/ = false) {
  SoftMaxTilingFunc(srcShape, dataTypeSize2, localWorkSpaceSize, tiling);
}

inline void SoftMaxFlashV3TilingFunc(const ge::Shape& srcShape, uint32_t /*dataTypeSize1*/,
                                     uint32_t dataTypeSize2, uint32_t localWorkSpaceSize,
                                     SoftMaxTiling& tiling, bool /*isUpdate*/,
                                     bool /*isBasicBlock*/ = false) {
  pemsim::library::TileSoftmax(pemsim::library::kSoftMaxFlashV3, srcShape, dataTypeSize2, localWorkSpaceSize,
                               tiling);
}

inline void SoftMaxGradTilingFunc(const ge::Shape& srcShape, uint32_t dataTypeSize,
                                  uint32_t localWorkSpaceSize, SoftMaxTiling& tiling,
                                  bool /*isFront*/ = false) {
  pemsim::library::TileSoftmax(pemsim::library::kSoftMaxGrad, srcShape, dataTypeSize, localWorkSpaceSize,
                               tiling);
}

inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t dataTypeSize = 2) {
  return tiling.splitM % 8 == 0 && tiling.tailM == 0 && tiling.splitK % 64 == 0 && tiling.splitK < 2048 &&
         tiling.splitK * dataTypeSize >= pemsim::library::kRepeatBytes;
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                     uint32_t /*typeSize*/, bool /*isReuseSource*/, LayerNormTiling& tiling) {
  pemsim::library::TileLayerNorm(srcShape, pemsim::library::Columns(srcShape), tiling);
}

// The older spelling.
inline void GetLayerNormNDTillingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize, uint32_t typeSize,
                                      bool isReuseSource, LayerNormTiling& tiling) {
  GetLayerNormNDTilingInfo(srcShape, stackBufferSize, typeSize, isReuseSource, tiling);
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                     uint32_t /*typeSize*/, bool /*isReuseSource*/, bool /*isComputeRstd*/,
                                     LayerNormSeparateTiling& tiling) {
  tiling = {};
  tiling.aLength = pemsim::library::RowCount(srcShape);
  tiling.rLength = pemsim::library::Columns(srcShape);
}

inline void GetLayerNormGradNDTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                         uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                         LayerNormGradTiling& tiling) {
  pemsim::library::TileNorm(srcShape, tiling);
}

inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                             uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                             LayerNormGradBetaTiling& tiling) {
  pemsim::library::TileNorm(srcShape, tiling);
}

// These three return whether the space is enough.
inline bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                 uint32_t stackBufferByteSize, uint32_t /*typeSize*/, RmsNormTiling& tiling,
                                 bool /*isBasicBlock*/ = false) {
  namespace library = pemsim::library;
  const uint32_t batches = srcShape.GetDimNum() > 2 ? library::Dim(srcShape, 0) : 1;
  tiling = {};
  tiling.bLength = batches;
  tiling.sLength = batches == 0 ? 0 : library::RowCount(srcShape) / batches;
  tiling.hLength = library::Columns(srcShape);
  tiling.originalHLength = library::Columns(originSrcShape);
  tiling.reciprocalOfHLength = 1.0F / static_cast<float>(tiling.originalHLength);
  return stackBufferByteSize >= library::RowSizes(library::kNorm, srcShape).least;
}

inline bool GetDeepNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                  uint32_t stackBufferSize, uint32_t /*typeSize*/, bool /*isReuseSource*/,
                                  bool /*isBasicBlock*/, DeepNormTiling& tiling) {
  pemsim::library::TileLayerNorm(srcShape, pemsim::library::Columns(originSrcShape), tiling);
  return stackBufferSize >= pemsim::library::NormSizes(pemsim::library::kNorm, srcShape).least;
}

inline bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                                     uint32_t stackBufferByteSize, uint32_t /*typeSize*/,
                                     bool /*isReuseSource*/, BatchNormTiling& tiling,
                                     bool /*isBasicBlock*/ = false) {
  namespace library = pemsim::library;
  tiling = {};
  tiling.originalBLength = library::Dim(originSrcShape, 0);
  tiling.meanVarSize = library::Dim(srcShape, 1) * library::Dim(srcShape, 2);
  return stackBufferByteSize >= library::kColumnSums.Bytes(1);
}

inline void GetGroupNormNDTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                     uint32_t typeSize, bool /*isReuseSource*/, uint32_t groupNum,
                                     GroupNormTiling& tiling) {
  using pemsim::library::Dim;
  tiling = {};
  tiling.n = Dim(srcShape, 0);
  tiling.c = Dim(srcShape, 1);
  tiling.hw = Dim(srcShape, 2) * Dim(srcShape, 3);
  tiling.g = groupNum;
  if (groupNum == 0 || typeSize == 0) return;
  tiling.d = tiling.c / groupNum;
  tiling.hwAlignSize = pemsim::library::RoundUp(tiling.hw, 32 / typeSize);
  tiling.dhwAlignSize = tiling.d * tiling.hwAlignSize;
  tiling.inputXSize = tiling.n * tiling.c * tiling.hwAlignSize;
  tiling.meanVarSize = tiling.n * groupNum;
}

// Returns whether the shape is one that TopK takes.
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& /*ascendcPlatform*/, int32_t inner,
                           int32_t outter, int32_t k, uint32_t dataTypeSize, bool /*isInitIndex*/,
                           TopKMode mode, bool /*isLargest*/, TopkTiling& tiling) {
  namespace library = pemsim::library;
  if (inner <= 0 || inner % 32 != 0 || k < 1 || k > inner || dataTypeSize == 0) return false;
  tiling = {};
  tiling.tmpLocalSize =
      static_cast<int32_t>(library::TopKBytes(inner, mode == TopKMode::TOPK_NSMALL) / dataTypeSize);
  tiling.allDataSize = inner * outter;
  tiling.sortRepeat = inner / 32;
  tiling.kAlignFourBytes = static_cast<int32_t>(library::RoundUp(k, 8));
  tiling.kAlignTwoBytes = static_cast<int32_t>(library::RoundUp(k, 16));
  return true;
}

inline void PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& oriSrcShape,
                          uint32_t /*stackBufferSize*/, uint32_t /*typeSize*/, PadTiling& tiling) {
  using pemsim::library::Dim;
  tiling = {};
  tiling.srcHeight = Dim(srcShape, 0);
  tiling.srcWidth = Dim(srcShape, 1);
  tiling.srcOriWidth = Dim(oriSrcShape, 1);
}

inline void UnPadTilingFunc(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/, uint32_t /*typeSize*/,
                            UnPadTiling& tiling) {
  tiling = {};
  tiling.srcHeight = pemsim::library::Dim(srcShape, 0);
  tiling.srcWidth = pemsim::library::Dim(srcShape, 1);
}

// The first parameters are the shape: {B, N, S, H / N}, or {H, W}.
inline void GetTransposeTilingInfo(const ge::Shape& srcShape, uint32_t /*stackBufferSize*/,
                                   uint32_t /*typeSize*/, uint32_t /*transposeTypeIn*/,
                                   ConfusionTransposeTiling& tiling) {
  using pemsim::library::Dim;
  tiling = {};
  tiling.param0 = Dim(srcShape, 0);
  tiling.param1 = Dim(srcShape, 1);
  tiling.param2 = Dim(srcShape, 2);
  tiling.param3 = Dim(srcShape, 3);
}

inline void GetConfusionTransposeTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                            uint32_t typeSize, uint32_t transposeTypeIn,
                                            ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, transposeTypeIn, tiling);
}

inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& srcShape, uint32_t stackBufferSize,
                                                uint32_t typeSize, ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(srcShape, stackBufferSize, typeSize, 7, tiling);
}

}  // namespace AscendC
