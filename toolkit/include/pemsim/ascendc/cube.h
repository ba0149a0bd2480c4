// The cube core: loading fractals, multiplying them, and writing the result out.
#pragma once

#include "tensor.h"

namespace AscendC {

struct LoadData2DParams {
  LoadData2DParams() = default;
  PEMSIM_INLINE constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t sourceStride,
                                           uint8_t streamId, uint16_t destinationGap, bool transposes,
                                           uint8_t descends)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(sourceStride),
        sid(streamId),
        dstGap(destinationGap),
        ifTranspose(transposes),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  PEMSIM_INLINE constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t sourceStride,
                                                    uint16_t destinationGap, uint16_t fractalGap,
                                                    uint8_t descends = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(sourceStride),
        dstGap(destinationGap),
        dstFracGap(fractalGap),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

struct MmadParams {
  MmadParams() = default;
  PEMSIM_INLINE constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit,
                                     bool fromBias, bool clears)
      : m(rows), n(columns), k(depth), unitFlag(unit), cmatrixSource(fromBias), cmatrixInitVal(clears) {}
  // The form of earlier chips.
  PEMSIM_INLINE constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates,
                                     int32_t offset, bool sparse, bool winogradA, bool winogradB)
      : m(rows),
        n(columns),
        k(depth),
        isBias(accumulates),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool disableGemv = false;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };

struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  FixpipeParamsV220() = default;
  PEMSIM_INLINE constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t sourceStride,
                                            uint32_t destinationStride, bool relu,
                                            QuantMode_t quantization = NoQuant, int64_t scale = 0,
                                            uint16_t matrices = 1, uint16_t srcMatrixStride = 0,
                                            uint16_t dstMatrixStride = 0, uint8_t unit = 0)
      : nSize(columns),
        mSize(rows),
        srcStride(sourceStride),
        dstStride(destinationStride),
        quantPre(quantization),
        deqScalar(scale),
        ndNum(matrices),
        srcNdStride(srcMatrixStride),
        dstNdStride(dstMatrixStride),
        reluEn(relu),
        unitFlag(unit) {}

  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

}  // namespace AscendC

namespace pemsim {

PEMSIM_INLINE constexpr uint64_t FlagIf(bool holds, uint64_t flag) { return holds ? flag : 0; }

template <Opcode kOpcode, class T>
PEMSIM_INLINE void EmitLoad(uint64_t dst, uint64_t src, const AscendC::LoadData2DParams& params) {
  Emit<kOpcode, T>(dst, src, params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, 0,
                   FlagIf(params.ifTranspose, kLoadTransposes) | FlagIf(params.addrMode != 0, kLoadDescends));
}

template <Opcode kOpcode, class T>
PEMSIM_INLINE void EmitLoad(uint64_t dst, uint64_t src, const AscendC::LoadData2dTransposeParams& params) {
  Emit<kOpcode, T>(dst, src, params.startIndex, params.repeatTimes, params.srcStride, params.dstGap,
                   params.dstFracGap, FlagIf(params.addrMode != 0, kLoadDescends));
}

template <Opcode kToA, Opcode kToB, class T, class Params>
PEMSIM_INLINE void LoadIntoL0(const AscendC::LocalTensor<T>& dst, uint64_t src, const Params& params) {
  if (dst.hardware() == Hardware::L0A) {
    EmitLoad<kToA, T>(dst.GetPhyAddr(), src, params);
  } else if (dst.hardware() == Hardware::L0B) {
    EmitLoad<kToB, T>(dst.GetPhyAddr(), src, params);
  } else {
    Unsupported("LoadData: the destination must be at position A2 or B2");
  }
}

}  // namespace pemsim

namespace AscendC {

template <class T>
PEMSIM_INLINE void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                            const LoadData2DParams& params) {
  pemsim::LoadIntoL0<pemsim::Opcode::kL1ToL0A, pemsim::Opcode::kL1ToL0B>(dst, src.GetPhyAddr(), params);
}

template <class T>
PEMSIM_INLINE void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                            const LoadData2DParams& params) {
  if (dst.hardware() == Hardware::L1) {
    pemsim::EmitLoad<pemsim::Opcode::kGmToL1Fractals, T>(dst.GetPhyAddr(), src.address, params);
  } else {
    pemsim::LoadIntoL0<pemsim::Opcode::kGmToL0A, pemsim::Opcode::kGmToL0B>(dst, src.address, params);
  }
}

template <class T>
PEMSIM_INLINE void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         const LoadData2dTransposeParams& params) {
  pemsim::LoadIntoL0<pemsim::Opcode::kL1ToL0ASquares, pemsim::Opcode::kL1ToL0BSquares>(dst, src.GetPhyAddr(),
                                                                                       params);
}

template <class T, class U, class S>
PEMSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const MmadParams& params) {
  static_assert(__is_same(U, S), "Mmad: the two matrices must have the same type");
  const bool clears = params.cmatrixInitVal && !params.isBias;
  pemsim::Emit<pemsim::Opcode::kMmad, T, U>(
      dst.GetPhyAddr(), fm.GetPhyAddr(), filter.GetPhyAddr(), params.m, params.n, params.k,
      pemsim::FlagIf(clears, pemsim::kMmadClears) |
          pemsim::FlagIf(params.cmatrixSource && !clears, pemsim::kMmadAddsBias) |
          pemsim::FlagIf(params.kDirectionAlign, pemsim::kMmadAlignsK),
      params.unitFlag);
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR>
PEMSIM_INLINE void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                           const FixpipeParamsV220& params) {
  pemsim::Emit<pemsim::Opcode::kL0CToGm, T, U>(
      dst.address, src.GetPhyAddr(), params.nSize, params.mSize, params.srcStride, params.dstStride,
      params.ndNum, params.srcNdStride, params.dstNdStride,
      pemsim::FlagIf(config.format == CO2Layout::ROW_MAJOR, pemsim::kFixpipeRowMajor) |
          pemsim::FlagIf(params.reluEn, pemsim::kFixpipeRelu) |
          pemsim::FlagIf(params.isChannelSplit, pemsim::kFixpipeSplitsChannels),
      params.quantPre, params.unitFlag);
}

}  // namespace AscendC
