// The way of a base block of C from L0C to its target.
#pragma once

#include "../../kernel_operator.h"
#include "cube_state.h"

namespace pemsim::mm {

// Copies a row that need not fill its last block.
template <class T>
PEMSIM_INLINE void CopyRowToL1(const LocalTensor<T>& to, uint64_t from, int32_t count) {
  DataCopy(to, GlobalAt<T>(from), AscendC::Nd2NzParams(1, 1, count, 0, count, 1, 1, 0));
}

// A base block that lies in L0C.
struct Sums {
  Tile tile;
  uint32_t address;
  bool has_unit_flags;
};

template <class Traits>
class ResultWriter {
  using T = typename Traits::Output;
  using Sum = typename Traits::Sum;
  using Layout = OutputLayout<Traits>;

 public:
  // `scales` is room in L1 for one block's scales.
  static PEMSIM_INLINE void Write(const Job& job, const Sums& sums, const Target& target, uint32_t scales) {
    const Tile& tile = sums.tile;
    const int32_t pitch = target.packed ? Layout::PitchOf(tile.rows, tile.columns) : target.pitch;
    const uint64_t to = target.address + (target.packed ? 0 : Layout::OffsetOf(tile, pitch) * sizeof(T));
    AscendC::FixpipeParamsV220 params(
        Layout::kNz ? Padded(tile.columns, Layout::kNzWidth) : tile.columns, tile.rows, Padded(tile.rows, 16),
        Layout::kNz ? pitch * Layout::kNzWidth * sizeof(T) / kBlock : pitch, false, ModeOf(job));
    params.deqScalar = job.scale;
    params.unitFlag = sums.has_unit_flags ? 3 : 0;
    params.isChannelSplit = Traits::kConfig.isEnableChannelSplit;
    if (Traits::kQuantizes && job.scales_columns) LoadScales(job, tile, scales);
    if (target.atomic != 0) SetAtomic(target.atomic);
    if constexpr (Traits::Callbacks::kCopyOut != nullptr) {
      CallBack(job, sums, to, params, scales);
    } else if constexpr (HardwareOf(Traits::C::pos) == Hardware::L1) {
      if (unlikely(!target.in_l1)) Unsupported("Matmul: C at position TSCM needs a tensor in L1");
      Move(job, LocalAt<T>(TPosition::C1, to), sums, params, scales);
    } else {
      if (unlikely(target.in_l1)) Unsupported("Matmul: a C in L1 needs position TSCM in its MatmulType");
      Move(job, GlobalAt<T>(to), sums, params, scales);
    }
    if (target.atomic != 0) AscendC::SetAtomicNone();
  }

 private:
  static constexpr const AscendC::FixpipeConfig& kFormat =
      Layout::kNz ? AscendC::CFG_NZ : AscendC::CFG_ROW_MAJOR;

  static PEMSIM_INLINE QuantMode_t ModeOf(const Job& job) {
    if constexpr (!Traits::kQuantizes)
      return __is_same(T, Sum) ? NoQuant : __is_same(T, half) ? F322F16 : F322BF16;
    if (unlikely(!job.has_scale))
      Unsupported("Matmul: this type of C needs SetQuantScalar or SetQuantVector");
    if (__is_same(T, half)) return job.scales_columns ? VDEQF16 : DEQF16;
    if (__is_same(Sum, float)) return job.scales_columns ? VQF322B8_PRE : QF322B8_PRE;
    return job.scales_columns ? VREQ8 : REQ8;
  }

  static PEMSIM_INLINE void LoadScales(const Job& job, const Tile& tile, uint32_t scales) {
    Handover<HardEvent::FIX_MTE2>();
    CopyRowToL1(LocalAt<uint32_t>(TPosition::C1, scales),
                job.scale + int64_t{tile.first_column} * kScaleBytes, 2 * tile.columns);
    Handover<HardEvent::MTE2_FIX>();
  }

  static PEMSIM_INLINE void SetAtomic(uint8_t kind) {
    if (kind == 1) {
      AscendC::SetAtomicAdd<T>();
    } else if (kind == 2) {
      AscendC::SetAtomicMax<T>();
    } else if (kind == 3) {
      AscendC::SetAtomicMin<T>();
    } else {
      Unsupported("Matmul: enAtomic must be 0, 1, 2 or 3");
    }
  }

  template <class Tensor>
  static PEMSIM_INLINE void Move(const Job& job, const Tensor& to, const Sums& sums,
                                 const AscendC::FixpipeParamsV220& params, uint32_t scales) {
    const auto from = LocalAt<Sum>(TPosition::CO1, sums.address);
    if constexpr (Traits::kQuantizes) {
      if (job.scales_columns)
        return AscendC::Fixpipe<T, Sum, kFormat>(to, from, LocalAt<uint64_t>(TPosition::C1, scales), params);
    }
    AscendC::Fixpipe<T, Sum, kFormat>(to, from, params);
  }

  static PEMSIM_INLINE void CallBack(const Job& job, const Sums& sums, uint64_t to,
                                     const AscendC::FixpipeParamsV220& params, uint32_t scales) {
    constexpr uint32_t kRowBlocks = 16 * sizeof(Sum) / kBlock;
    AscendC::DataCopyOutParams out;
    out.cBurstNum = Pieces(sums.tile.columns, 16);
    out.burstLen = params.mSize * kRowBlocks;
    out.srcStride = (params.srcStride - params.mSize) * kRowBlocks;
    out.dstStride = params.dstStride;
    out.oriNSize = sums.tile.columns;
    out.quantScalar = job.scale;
    out.cbufWorkspaceAddr = scales;
    Traits::Callbacks::kCopyOut(
        GlobalAt<T>(to).GetPhyAddr(),
        LocalAt<int8_t>(TPosition::CO1, sums.address, out.cBurstNum * params.srcStride * kRowBlocks * kBlock),
        &out, job.user_info, job.user_data);
  }
};

}  // namespace pemsim::mm
