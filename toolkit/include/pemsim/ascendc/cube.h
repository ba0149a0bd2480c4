// The cube core: loading fractals and multiplying them.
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

// For later chips. Portable sources name it in functions that this chip never calls.
struct LoadData2DParamsV2 {
  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

template <class T, class Source>
PEMSIM_INLINE void LoadData(const LocalTensor<T>& /*dst*/, const Source& /*src*/,
                            const LoadData2DParamsV2& /*params*/) {
  pemsim::Unsupported("LoadData with LoadData2DParamsV2 needs a later chip");
}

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

template <class T, class U, class S>
PEMSIM_INLINE void EmitMmad(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& left,
                            const AscendC::LocalTensor<S>& right, const AscendC::MmadParams& params,
                            bool from_bias, uint64_t bias, uint64_t flags = 0) {
  static_assert(__is_same(U, S), "Mmad: the two matrices must have the same type");
  RequireIn<Hardware::L0C>(dst.hardware());
  RequireIn<Hardware::L0A>(left.hardware());
  RequireIn<Hardware::L0B>(right.hardware());
  const bool clears = params.cmatrixInitVal && !params.isBias;
  Emit<Opcode::kMmad, T, U>(
      dst.GetPhyAddr(), left.GetPhyAddr(), right.GetPhyAddr(), params.m, params.n, params.k,
      flags | FlagIf(clears, kMmadClears) | FlagIf(from_bias && !clears, kMmadAddsBias) |
          FlagIf(params.kDirectionAlign, kMmadAlignsK),
      params.unitFlag, bias);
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
  pemsim::EmitMmad(dst, fm, filter, params, params.cmatrixSource, 0);
}

// A bias in L0C can only be dst itself, which is then added to.
template <class T, class U, class S, class V>
PEMSIM_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
                        const LocalTensor<V>& bias, const MmadParams& params) {
  pemsim::EmitMmad(dst, fm, filter, params, bias.hardware() == Hardware::BIAS, bias.GetPhyAddr());
}

template <class T = int8_t, class U = uint8_t>
PEMSIM_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                      const LocalTensor<U>& idx, const LoadData2DParams& params) {
  pemsim::Emit<pemsim::Opcode::kL1ToL0BSparse, T>(dst.GetPhyAddr(), src.GetPhyAddr(), idx.GetPhyAddr(),
                                                  params.startIndex, params.repeatTimes);
}

template <class T = int32_t, class U = int8_t>
PEMSIM_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                                  const LocalTensor<U>& filter, const MmadParams& params) {
  pemsim::EmitMmad(dst, fm, filter, params, params.cmatrixSource, 0, pemsim::kMmadSparse);
}

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

PEMSIM_INLINE void SetHF32Mode(bool hf32Mode) { pemsim::SetControl<pemsim::Control::kHf32>(hf32Mode); }
PEMSIM_INLINE void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
PEMSIM_INLINE void SetHF32TransMode(bool hf32TransMode) {
  pemsim::SetControl<pemsim::Control::kHf32Ties>(hf32TransMode);
}
PEMSIM_INLINE void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

template <class T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  PEMSIM_INLINE constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

template <class T>
PEMSIM_INLINE void Fill(const LocalTensor<T>& dst, const InitConstValueParams<pemsim::Given<T>>& params) {
#define PEMSIM_FILL(opcode)                                                                   \
  pemsim::Emit<pemsim::Opcode::opcode, T>(dst.GetPhyAddr(), pemsim::BitsOf(params.initValue), \
                                          params.repeatTimes, params.blockNum, params.dstGap)
  if (dst.hardware() == Hardware::L1) return PEMSIM_FILL(kFillL1);
  if (dst.hardware() == Hardware::L0A) return PEMSIM_FILL(kFillL0A);
  if (dst.hardware() == Hardware::L0B) return PEMSIM_FILL(kFillL0B);
#undef PEMSIM_FILL
  pemsim::Unsupported("Fill: the destination must be in L1, L0A or L0B");
}

template <class T>
PEMSIM_INLINE void InitConstValue(const LocalTensor<T>& dst,
                                  const InitConstValueParams<pemsim::Given<T>>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
