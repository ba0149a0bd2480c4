// The cube core's side of a Matmul object: it computes one base block of C after another.
#pragma once

#include "operand.h"
#include "result.h"
#include "sparse_operand.h"

namespace pemsim::mm {

template <class Traits>
class Engine {
  using T = typename Traits::Input;
  using Sum = typename Traits::Sum;
  using Left = Operand<Traits, true>;
  using Right =
      typename Choose<kIsSparse<typename Traits::B>, SparseOperand<Traits>, Operand<Traits, false>>::Type;

 public:
  // L1 holds A, B, the scales and the bias, in that order.
  static PEMSIM_INLINE uint32_t L1Size(const Job& job) {
    const uint32_t bias =
        Traits::kConfig.enableSetBias ? Padded(PaddedColumns(job) * kBiasBytes, kBiasUnit) : 0;
    return Left::L1Size(job) + Right::L1Size(job) + ScalesSize(job) + bias;
  }

  // Takes room in L1 and L0C. Objects that are `apart` keep their sums apart if L0C has the room.
  __attribute__((noinline)) void Reserve(const Job& job, bool apart) {
    cube.Drain();
    cube.owner = nullptr;
    l1_ = cube.l1.Share(L1Size(job));
    scales_ = l1_ + Left::L1Size(job) + Right::L1Size(job);
    bias_ = scales_ + ScalesSize(job);
    if constexpr (Traits::C::pos != TPosition::CO1) {
      sums_size_ = Padded<uint32_t>(job.cut_a.base, 16) * PaddedColumns(job) * sizeof(Sum);
      const uint32_t bytes = sums_size_ * (job.doubles_sums ? 2 : 1);
      l0c_ = apart ? cube.l0c.Prefer(bytes, Frame().l0c_bytes) : cube.l0c.Share(bytes);
    }
    sums_slot_ = 0;
    Restart();
  }

  PEMSIM_INLINE void Restart() { walk_.Stop(); }

  // Computes the next base block. False if there is none; the call after that starts again.
  PEMSIM_INLINE bool Iterate(const Job& job, bool accumulates) {
    if (!Advance(job)) return false;
    ComputeInOwnBuffer(job, accumulates, false);
    return true;
  }

  PEMSIM_INLINE bool IterateInto(const Job& job, bool accumulates, uint32_t address) {
    if (!Advance(job)) return false;
    Compute(job, {walk_.TileOf(job), address, false}, accumulates);
    return true;
  }

  PEMSIM_INLINE const TileWalk<Traits>& walk() const { return walk_; }

  // Writes out the latest base block.
  __attribute__((noinline)) void Store(const Job& job, const Target& target) {
    if (unlikely(sums_.tile.rows == 0))
      Unsupported("Matmul: GetTensorC must follow an Iterate that returned true");
    if (unlikely(cube.owner != this && l0c_ < cube.owner_sums_end &&
                 cube.owner_sums_start < l0c_ + sums_size_))
      Unsupported(
          "Matmul: another object used L0C between this one's Iterate and GetTensorC, and both do not fit");
    if (!sums_.has_unit_flags) Handover<HardEvent::M_FIX>();
    ResultWriter<Traits>::Write(job, sums_, target, scales_);
    if (!sums_.has_unit_flags) cube.sums_free.Renew(sums_slot_);
  }

  // Computes and writes every base block, calling `stored` after each. Packed blocks lie a whole block apart.
  template <class Stored>
  PEMSIM_INLINE void IterateAll(const Job& job, Target target, Stored stored) {
    Restart();
    if (target.address == latest_result_ && target.atomic == 0) AscendC::PipeBarrier<PIPE_FIX>();
    latest_result_ = target.address;
    while (Advance(job)) {
      ComputeInOwnBuffer(job, false, kUsesUnitFlags);
      Store(job, target);
      stored();
      if (target.packed)
        target.address += Layout::SizeOf(job.cut_a.base, job.cut_b.base) * sizeof(typename Traits::Output);
    }
  }

  // Calls `stored` after each of the batch's loops.
  template <class Stored>
  PEMSIM_INLINE void IterateBatch(const Job& whole, const Batch& batch, const Target& all, Stored stored) {
    const int32_t count = Most(batch.count_a, batch.count_b);
    Job job = whole;
    Target target = all;
    for (int32_t i = 0; i < batch.loops * count; ++i) {
      job.a = whole.a + BytesOf<T>(batch.a.OffsetOf(i / (count / batch.count_a)));
      job.b = whole.b + BytesOf<T>(batch.b.OffsetOf(i / (count / batch.count_b)));
      const int32_t result = i / batch.summed;
      const bool adds = i % batch.summed != 0;
      if (Traits::kConfig.isBiasBatch)
        job.bias = whole.bias + BytesOf<typename Traits::Bias::T>(int64_t{result} * job.n);
      job.has_bias = whole.has_bias && !adds;
      target.address = all.address + BytesOf<typename Traits::Output>(batch.c.OffsetOf(result));
      target.atomic = adds ? 1 : all.atomic;
      if (adds) AscendC::PipeBarrier<PIPE_FIX>();
      IterateAll(job, target, [] {});
      if ((i + 1) % count == 0) stored();
    }
  }

 private:
  using Layout = OutputLayout<Traits>;
  static constexpr uint32_t kBiasUnit = 64;
  static constexpr bool kUsesUnitFlags =
      Traits::kConfig.enUnitFlag && Traits::Callbacks::kCopyOut == nullptr &&
      !Traits::kConfig.isEnableChannelSplit && HardwareOf(Traits::C::pos) != Hardware::L1;

  static PEMSIM_INLINE uint32_t PaddedColumns(const Job& job) {
    return Padded<uint32_t>(job.cut_b.base, Most(Right::kSide, Layout::kNzWidth));
  }
  static PEMSIM_INLINE uint32_t ScalesSize(const Job& job) {
    return Traits::kQuantizes ? PaddedColumns(job) * kScaleBytes : 0;
  }

  __attribute__((noinline)) bool Advance(const Job& job) {
    const bool begins = !walk_.started();
    if (!walk_.Advance(job)) return false;
    if (cube.owner != this) Claim(job);
    if (begins) {
      a_.Begin(job, l1_, walk_.k_count());
      b_.Begin(job, l1_ + Left::L1Size(job), walk_.k_count());
      bias_source_ = 0;
    }
    return true;
  }

  PEMSIM_INLINE void Claim(const Job& job) {
    cube.Drain();
    cube.owner = this;
    cube.owner_sums_start = l0c_;
    cube.owner_sums_end = l0c_ + sums_size_ * (job.doubles_sums ? 2 : 1);
    a_.Forget();
    b_.Forget();
    bias_source_ = 0;
  }

  // Mmad takes whole squares of a B that was transposed on its way.
  PEMSIM_INLINE int32_t ColumnsOf(const Tile& tile) const {
    return Right::kSide > 16 && b_.transposes_squares() ? Padded(tile.columns, Right::kSide) : tile.columns;
  }

  PEMSIM_INLINE void ComputeInOwnBuffer(const Job& job, bool accumulates, bool may_use_unit_flags) {
    if constexpr (Traits::C::pos == TPosition::CO1)
      Unsupported("Matmul: C at position CO1 needs the Iterate that takes a tensor");
    if (job.doubles_sums && !accumulates) sums_slot_ ^= 1;
    const Tile tile = walk_.TileOf(job);
    // Unit flags pair up only if Fixpipe reads just the fractals that Mmad wrote. Two buffers overlap the
    // pipes anyway.
    const int32_t read = Padded(tile.columns, Layout::kNz ? Most(Layout::kNzWidth, 16) : 16);
    const bool unit_flags = may_use_unit_flags && !job.doubles_sums && Padded(ColumnsOf(tile), 16) == read;
    sums_ = {tile, l0c_ + sums_slot_ * sums_size_, unit_flags};
    cube.sums_free.Await(sums_slot_);
    if (!unit_flags) cube.LeaveUnitFlags();
    cube.under_unit_flags = unit_flags;
    Compute(job, sums_, accumulates);
  }

  __attribute__((noinline)) void Compute(const Job& job, const Sums sums, bool accumulates) {
    const Tile& tile = sums.tile;
    const int32_t first = walk_.first_k();
    const int32_t end = walk_.end_k();
    const int32_t base_k = job.base_k;
    const uint32_t flip = job.doubles_inputs ? 1 : 0;
    const uint32_t left_size = Left::BlockSize(job);
    const uint32_t right_size = Right::BlockSize(job);
    TileWalk<Traits> next = walk_;
    const bool more = next.Advance(job);
    bool adds_bias = Traits::kConfig.enableSetBias && job.has_bias && !accumulates && first == 0;
    a_.Open(job, walk_.row(), more ? next.row() : -1, first);
    b_.Open(job, walk_.column(), more ? next.column() : -1, first);
    if (adds_bias) LoadBias(job, tile);
    // With one row Mmad would read A as a plain vector.
    AscendC::MmadParams params(tile.rows == 1 ? 16 : tile.rows, ColumnsOf(tile), 0, 0, false, !accumulates);
    params.kDirectionAlign = __is_same(T, float) && a_.transposes_squares();
    uint32_t slot = cube.input_slot;
#pragma nounroll
    for (int32_t k = first; k < end; ++k) {
      a_.Reach(job, k);
      b_.Reach(job, k);
      params.k = Least(job.k - k * base_k, base_k);
      if (sums.has_unit_flags) params.unitFlag = k + 1 == end ? 3 : 2;
      slot = (slot ^ 1) & flip;
      cube.inputs_free.Await(slot);
      a_.Load(slot * left_size, params.k);
      b_.Load(slot * right_size, params.k);
      Multiply(sums.address, slot * left_size, slot * right_size, params, adds_bias);
      cube.inputs_free.Raise(slot);
      if (k == first) {
        if (adds_bias) cube.bias_slot = slot;
        params.cmatrixInitVal = adds_bias = false;
      }
    }
    if (end - first > 2) cube.bias_slot = kNoSlot;
    cube.input_slot = slot;
  }

  static PEMSIM_INLINE void Multiply(uint32_t sums, uint32_t a, uint32_t b, AscendC::MmadParams params,
                                     bool adds_bias) {
    const auto result = LocalAt<Sum>(TPosition::CO1, sums);
    const auto left = LocalAt<T>(TPosition::A2, a);
    const auto right = LocalAt<T>(TPosition::B2, b);
    Handover<HardEvent::MTE1_M>();
    if (adds_bias) params.cmatrixInitVal = false;
    if constexpr (kIsSparse<typename Traits::B>) {
      params.cmatrixSource = adds_bias;
      MmadWithSparse(result, left, right, params);
    } else if (adds_bias) {
      Mmad(result, left, right, LocalAt<Sum>(TPosition::C2, 0), params);
    } else {
      Mmad(result, left, right, params);
    }
    // The documents ask for this between small products into one buffer.
    if (params.m / 16 * (params.n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
  }

  __attribute__((noinline)) void LoadBias(const Job& job, const Tile& tile) {
    using Bias = typename Traits::Bias::T;
    if constexpr (__is_same(Bias, Sum) || (__is_same(Bias, half) && __is_same(Sum, float))) {
      const uint64_t source = job.bias + tile.first_column * sizeof(Bias);
      if (source == bias_source_) return;
      bias_source_ = source;
      const auto staged = LocalAt<Bias>(TPosition::C1, bias_);
      cube.reads.AwaitUpTo(bias_read_at_);
      CopyRowToL1(staged, source, tile.columns);
      cube.filled.HandOver();
      if (cube.bias_slot != kNoSlot) cube.inputs_free.Await(cube.bias_slot);
      DataCopy(LocalAt<Sum>(TPosition::C2, 0), staged,
               AscendC::DataCopyParams(1, Pieces<uint32_t>(tile.columns * sizeof(Bias), kBiasUnit), 0, 0));
      bias_read_at_ = cube.reads.Tick();
    } else {
      Unsupported("Matmul: a bias must be float or half for floating-point inputs, and int32_t for integers");
    }
  }

  static constexpr uint8_t kNoSlot = 2;

  TileWalk<Traits> walk_;
  Sums sums_ = {};
  uint64_t latest_result_ = UINT64_MAX;  // Where IterateAll last wrote. Writing there again must wait.
  uint64_t bias_source_ = 0;             // What the bias table holds.
  uint32_t l1_ = 0, scales_ = 0, bias_ = 0, l0c_ = 0, sums_size_ = 0, sums_slot_ = 0, bias_read_at_ = 0;
  Left a_;
  Right b_;
};

}  // namespace pemsim::mm
