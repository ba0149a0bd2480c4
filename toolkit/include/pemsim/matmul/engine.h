// The cube core's side of a Matmul object: it computes one base block of C after another.
#pragma once

#include "operand.h"
#include "result.h"

namespace pemsim::mm {

template <class Traits>
class Engine {
  using T = typename Traits::Input;
  using Sum = typename Traits::Sum;
  using Left = Operand<Traits, true>;
  using Right = Operand<Traits, false>;

 public:
  // Takes room in L1 and L0C. Objects that are `apart` keep their sums apart if L0C has the room.
  __attribute__((noinline)) void Reserve(const Job& job, bool apart) {
    cube.Drain();
    cube.owner = nullptr;
    const uint32_t columns = Padded<uint32_t>(job.cut_b.base, Most(Right::kSide, Layout::kNzWidth));
    const uint32_t matrices = Left::L1Size(job) + Right::L1Size(job);
    const uint32_t scales = Traits::kQuantizes ? columns * kScaleBytes : 0;
    l1_ = cube.l1.Share(matrices + scales +
                        (Traits::kConfig.enableSetBias ? Padded(columns * kBiasBytes, kBiasUnit) : 0));
    scales_ = l1_ + matrices;
    bias_ = scales_ + scales;
    if constexpr (Traits::C::pos != TPosition::CO1) {
      sums_size_ = Padded<uint32_t>(job.cut_a.base, 16) * columns * sizeof(Sum);
      const uint32_t bytes = sums_size_ * (job.doubles_sums ? 2 : 1);
      l0c_ = apart ? cube.l0c.Prefer(bytes, AscendC::Impl::L0C_SIZE) : cube.l0c.Share(bytes);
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
    if (!sums_.has_unit_flags) cube.sums_free[sums_slot_].Raise();
  }

  // Computes and writes every base block, calling `stored` after each. Packed blocks lie a whole block apart.
  template <class Stored>
  PEMSIM_INLINE void IterateAll(const Job& job, Target target, Stored stored) {
    Restart();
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

  __attribute__((noinline)) bool Advance(const Job& job) {
    const bool begins = !walk_.started();
    if (!walk_.Advance(job)) return false;
    if (cube.owner != this) Claim(job);
    if (begins) {
      a_.Begin(job, l1_);
      b_.Begin(job, l1_ + Left::L1Size(job));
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
    cube.sums_free[sums_slot_].Await();
    if (!unit_flags) cube.LeaveUnitFlags();
    cube.under_unit_flags = unit_flags;
    Compute(job, sums_, accumulates);
  }

  __attribute__((noinline)) void Compute(const Job& job, const Sums sums, bool accumulates) {
    TileWalk<Traits> next = walk_;
    const bool more = next.Advance(job);
    const Tile& tile = sums.tile;
    const int32_t first = walk_.first_k();
    const int32_t end = walk_.end_k();
    const bool adds_bias = Traits::kConfig.enableSetBias && job.has_bias && !accumulates && first == 0;
    for (int32_t k = first; k < end; ++k) {
      const bool enters_a = k == first || a_.EndsAt(k);
      const bool enters_b = k == first || b_.EndsAt(k);
      if (enters_a) a_.Enter(job, walk_.row(), k);
      if (enters_b) b_.Enter(job, walk_.column(), k);
      if (k == first && adds_bias) LoadBias(job, tile);
      if (enters_a) a_.Prefetch(job, more ? next.row() : -1);
      if (enters_b) b_.Prefetch(job, more ? next.column() : -1);
      const uint8_t unit_flag = !sums.has_unit_flags ? 0 : k + 1 == end ? 3 : 2;
      Multiply(job, sums, k, k == first && adds_bias, k == first && !accumulates, unit_flag);
      // The pipes have work again, so the scalar unit can afford to wait for the block before.
      if (k == first) cube.reply.Settle();
    }
  }

  PEMSIM_INLINE void Multiply(const Job& job, const Sums& sums, int32_t k, bool adds_bias, bool clears,
                              uint8_t unit_flag) {
    const Tile& tile = sums.tile;
    const uint32_t slot = job.doubles_inputs ? cube.input_slot ^ 1 : 0;
    const auto left = LocalAt<T>(TPosition::A2, slot * Left::BlockSize(job));
    const auto right = LocalAt<T>(TPosition::B2, slot * Right::BlockSize(job));
    const auto result = LocalAt<Sum>(TPosition::CO1, sums.address);
    const int32_t depth = Least(job.k - k * job.base_k, job.base_k);
    cube.input_slot = slot;
    cube.inputs_free[slot].Await();
    a_.Load(left.GetPhyAddr(), tile.first_row, tile.rows, k * job.base_k, depth);
    b_.Load(right.GetPhyAddr(), tile.first_column, tile.columns, k * job.base_k, depth);
    Handover<HardEvent::MTE1_M>();
    // With one row Mmad would read A as a plain vector.
    AscendC::MmadParams params(tile.rows == 1 ? 16 : tile.rows, ColumnsOf(tile), depth, unit_flag, false,
                               clears);
    params.kDirectionAlign = __is_same(T, float) && a_.transposes_squares();
    if (adds_bias) {
      params.cmatrixInitVal = false;
      Mmad(result, left, right, LocalAt<Sum>(TPosition::C2, 0), params);
      cube.bias_slot = slot;
    } else {
      Mmad(result, left, right, params);
    }
    // The documents ask for this between small products into one buffer.
    if (params.m / 16 * (params.n / 16) < 10) AscendC::PipeBarrier<PIPE_M>();
    cube.inputs_free[slot].Raise();
    if (!adds_bias && cube.bias_slot == slot) cube.bias_slot = kNoSlot;
  }

  PEMSIM_INLINE void LoadBias(const Job& job, const Tile& tile) {
    using Bias = typename Traits::Bias::T;
    if constexpr (__is_same(Bias, Sum) || (__is_same(Bias, half) && __is_same(Sum, float))) {
      const uint64_t source = job.bias + tile.first_column * sizeof(Bias);
      if (source == bias_source_) return;
      bias_source_ = source;
      const auto staged = LocalAt<Bias>(TPosition::C1, bias_);
      cube.reads.AwaitUpTo(bias_read_at_);
      CopyRowToL1(staged, source, tile.columns);
      Handover<HardEvent::MTE2_MTE1>();
      if (cube.bias_slot != kNoSlot) cube.inputs_free[cube.bias_slot].Await();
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
  uint64_t bias_source_ = 0;  // What the bias table holds.
  uint32_t l1_ = 0, scales_ = 0, bias_ = 0, l0c_ = 0, sums_size_ = 0, sums_slot_ = 0, bias_read_at_ = 0;
  Left a_;
  Right b_;
};

}  // namespace pemsim::mm
