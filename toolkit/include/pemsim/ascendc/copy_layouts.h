// Copies that change the layout, or pick slices.
#pragma once

#include "copy.h"

namespace AscendC {

struct Nd2NzParams {
  Nd2NzParams() = default;
  PEMSIM_INLINE constexpr Nd2NzParams(uint16_t matrices, uint16_t rows, uint16_t columns,
                                      uint16_t srcMatrixStride, uint16_t srcRowStride,
                                      uint16_t dstColumnStride, uint16_t dstRowStride,
                                      uint16_t dstMatrixStride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcDValue(srcRowStride),
        dstNzC0Stride(dstColumnStride),
        dstNzNStride(dstRowStride),
        dstNzMatrixStride(dstMatrixStride) {}

  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

template <class T>
PEMSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                            const Nd2NzParams& params) {
#define PEMSIM_ND2NZ(opcode)                                                                               \
  pemsim::Emit<pemsim::Opcode::opcode, T>(                                                                 \
      dst.GetPhyAddr(), src.address, params.ndNum, params.nValue, params.dValue, params.srcNdMatrixStride, \
      params.srcDValue, params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride)
  if (dst.hardware() == Hardware::L1) {
    PEMSIM_ND2NZ(kGmToL1Nd2Nz);
  } else {
    pemsim::RequireUb(dst);
    PEMSIM_ND2NZ(kGmToUbNd2Nz);
  }
#undef PEMSIM_ND2NZ
}

struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  PEMSIM_INLINE constexpr Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns,
                                          uint16_t srcMatrixStride, uint16_t srcColumnStride,
                                          uint16_t dstRowStride, uint16_t dstMatrixStride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(srcMatrixStride),
        srcNStride(srcColumnStride),
        dstDStride(dstRowStride),
        dstNdMatrixStride(dstMatrixStride) {}

  uint16_t ndNum = 1;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 1;
  uint16_t srcNStride = 0;
  uint16_t dstDStride = 0;
  uint16_t dstNdMatrixStride = 1;
};

// The chip has no such instruction, so each 16-wide column is a copy of its own.
template <class T>
PEMSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                            const Nz2NdParamsFull& params) {
  using pemsim::FieldLimit, pemsim::RequireWithin;
  RequireWithin<FieldLimit::kNz2NdMatrices>(params.ndNum);
  RequireWithin<FieldLimit::kNz2NdRows>(params.nValue);
  RequireWithin<FieldLimit::kNz2NdColumns>(params.dValue);
  RequireWithin<FieldLimit::kNz2NdColumnStride>(params.srcNStride);
  if (params.ndNum > 1) RequireWithin<FieldLimit::kNz2NdMatrixStride>(params.srcNdMatrixStride);
  const DataCopyExtParams column(params.nValue, BLOCK_CUBE * sizeof(T), 0,
                                 (params.dstDStride - BLOCK_CUBE) * sizeof(T), 0);
  for (uint32_t matrix = 0; matrix < params.ndNum; ++matrix) {
    for (uint32_t first = 0; first < params.dValue; first += BLOCK_CUBE) {
      DataCopyPad(
          dst[matrix * params.dstNdMatrixStride + first],
          src[matrix * params.srcNdMatrixStride * BLOCK_CUBE * BLOCK_CUBE + first * params.srcNStride],
          column);
    }
  }
}

// One dimension of a slice, innermost first. `stride` is the gap between picks; `endIndex` is included.
struct SliceInfo {
  SliceInfo() = default;
  PEMSIM_INLINE constexpr SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks,
                                    uint32_t length = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = ONE_BLK_SIZE - 1;
  uint32_t stride = 0;
  uint32_t burstLen = ONE_BLK_SIZE;
  uint32_t shapeValue = 0;
};

}  // namespace AscendC

namespace pemsim {

using AscendC::SliceInfo;

PEMSIM_INLINE uint32_t Picks(const SliceInfo& slice, uint32_t length) {
  return (slice.endIndex - slice.startIndex + 1 + slice.stride) / (length + slice.stride);
}

// Where the nth row of a slice starts, in elements.
PEMSIM_INLINE uint32_t RowOffset(const SliceInfo* slices, uint32_t dimensions, uint32_t row) {
  uint32_t offset = slices[0].startIndex;
  uint32_t pitch = 1;
  for (uint32_t i = 1; i < dimensions; ++i) {
    pitch *= slices[i - 1].shapeValue;
    offset += (slices[i].startIndex + row % Picks(slices[i], 1) * (slices[i].stride + 1)) * pitch;
    row /= Picks(slices[i], 1);
  }
  return offset;
}

template <class T>
PEMSIM_INLINE void CheckSlices(const SliceInfo* to, const SliceInfo* from, uint32_t dimensions) {
  RequireWithin<FieldLimit::kSliceDimensions>(dimensions);
  for (uint32_t i = 0; i < dimensions; ++i) {
    for (const SliceInfo* slice : {&to[i], &from[i]}) {
      const uint32_t burst = i == 0 ? ElementsIn<T>(slice->burstLen * kBlock) : 1;
      Require<Rule::kSliceBursts>(slice->burstLen, i == 0 ? from[0].burstLen : 1);
      Require<Rule::kSliceShape>(slice->endIndex - slice->startIndex + 1 + slice->stride,
                                 burst + slice->stride, slice->endIndex, slice->shapeValue);
    }
  }
}

template <class T, bool kIntoUb, class CopyRow>
PEMSIM_INLINE void CopySlice(const SliceInfo* to, const SliceInfo* from, uint32_t dimensions,
                             CopyRow copy_row) {
  if (dimensions > 1 && (from[0].shapeValue == 0 || to[0].shapeValue == 0))
    Unsupported("DataCopy of a slice needs each shapeValue");
  CheckSlices<T>(to, from, dimensions);
  const uint32_t burst_bytes = from[0].burstLen * kBlock;
  const AscendC::DataCopyExtParams params(Picks(from[0], ElementsIn<T>(burst_bytes)), burst_bytes,
                                          BytesOf<T>(from[0].stride) / (kIntoUb ? 1 : kBlock),
                                          BytesOf<T>(to[0].stride) / (kIntoUb ? kBlock : 1), 0);
  uint32_t rows = 1;
  for (uint32_t i = 1; i < dimensions; ++i) rows *= Picks(from[i], 1);
  for (uint32_t row = 0; row < rows; ++row)
    copy_row(RowOffset(to, dimensions, row), RowOffset(from, dimensions, row), params);
}

}  // namespace pemsim

namespace AscendC {

template <class T>
PEMSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                            const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                            uint32_t dimValue = 1) {
  pemsim::CopySlice<T, true>(dstSliceInfo, srcSliceInfo, dimValue,
                             [&](uint32_t to, uint32_t from, const DataCopyExtParams& params) {
                               DataCopyPad(dst[to], src[from], params, DataCopyPadExtParams<T>());
                             });
}

template <class T>
PEMSIM_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                            const SliceInfo dstSliceInfo[], const SliceInfo srcSliceInfo[],
                            uint32_t dimValue = 1) {
  pemsim::CopySlice<T, false>(dstSliceInfo, srcSliceInfo, dimValue,
                              [&](uint32_t to, uint32_t from, const DataCopyExtParams& params) {
                                DataCopyPad(dst[to], src[from], params);
                              });
}

}  // namespace AscendC
