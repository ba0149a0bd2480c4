// Which parts of A or B are in L1, and when each is fetched.
#pragma once

#include "cube_state.h"
#include "transfers.h"

namespace pemsim::mm {

// L1 is a cache of chunks. A chunk is what one copy brings: a base block, or under MDL a step of them. If a
// whole row of chunks along K fits, rows stay until they are displaced; otherwise chunks go round a ring. The
// next chunk is fetched while the present one is read.
template <class Traits, bool kIsA>
class Operand {
  using Type = typename Choose<kIsA, typename Traits::A, typename Traits::B>::Type;
  using T = typename Type::T;

 public:
  static constexpr int32_t kSide = Fractals<T>::kSide;
  static constexpr bool kInL1 = HardwareOf(Type::pos) == Hardware::L1;

  static PEMSIM_INLINE uint32_t BlockSize(const Job& job) {
    return BytesOf<T>(Padded<uint32_t>(CutOf(job).base, kIsA && !Type::isTrans ? 16 : kSide) *
                      Padded<uint32_t>(job.base_k, kSide));
  }
  static PEMSIM_INLINE uint32_t L1Size(const Job& job) {
    return kInL1 ? 0 : BlockSize(job) * CutOf(job).depth;
  }

  // Starts on a new matrix, with its share of L1 at `address`.
  PEMSIM_INLINE void Begin(const Job& job, uint32_t address, int32_t k_blocks) {
    const uint64_t matrix = kIsA ? job.a : job.b;
    k_inner_ = kIsA ? !job.transposes_a : job.transposes_b;
    Check(job, matrix);
    address_ = kInL1 ? static_cast<uint32_t>(matrix) : address;
    held_ = 0;
    if constexpr (kInL1) {
      step_ = Pieces(LengthOf(job), CutOf(job).base);
      step_k_ = k_blocks;
    } else {
      PlanSlots(job, k_blocks);
      copier_.Begin(matrix, kIsA ? job.org_m : job.org_n, kIsA ? job.org_ka : job.org_kb, k_inner_);
      if constexpr (kReorders) rotation_ = RotationOf(job);
    }
    chunk_depth_ = step_k_ * job.base_k;
  }

  PEMSIM_INLINE void Forget() { held_ = 0; }

  // Starts on a row of base blocks, at block `k`. `next_outer` is the row after it, or negative.
  __attribute__((noinline)) void Open(const Job& job, int32_t outer, int32_t next_outer, int32_t k) {
    row_ = Quotient(outer, step_);
    next_row_ = next_outer < 0 ? -1 : Quotient(next_outer, step_);
    chunk_k_ = k == 0 ? 0 : k / step_k_;
    first_ = outer * CutOf(job).base;
    chunk_ = ExtentOf(job, row_, chunk_k_);
    if constexpr (!kInL1) {
      if (rows_ != 0 || !Holds(slot_, TagOf(row_, chunk_k_))) slot_ = SlotFor(row_, chunk_k_);
      if (!Holds(slot_, TagOf(row_, chunk_k_))) FetchApart(job, slot_, row_, chunk_k_);
      cube.filled.Await(kIsA);
    }
    Aim(job, k);
    opened_at_ = turn_at_ = k;
  }

  // Has base block `k` of the row ready to load. Blocks are reached in order.
  PEMSIM_INLINE void Reach(const Job& job, int32_t k) {
    if constexpr (!kInL1) {
      if (k != turn_at_) return;
      if (k != opened_at_) Turn(job, k);
      turn_at_ = (chunk_k_ + 1) * step_k_;
      Prefetch(job);
    }
  }

  PEMSIM_INLINE void Load(uint32_t to, int32_t depth) {
    read_at_[slot_] = cube.reads.Tick();
    loader_.Load(to, depth);
  }

  // Whether Load pads to whole squares.
  PEMSIM_INLINE bool transposes_squares() const { return !k_inner_; }

 private:
  static constexpr uint32_t kMaxSlots = 64;
  static constexpr AscendC::MatmulCopyIn kCallback =
      kIsA ? Traits::Callbacks::kCopyA : Traits::Callbacks::kCopyB;

  // Both matrices must come through our own copies, so that they can be turned round alike.
  static constexpr bool kReorders =
      Traits::kConfig.enableKdimReorderLoad && Traits::kLoadsSteps && Traits::Callbacks::kCopyA == nullptr &&
      Traits::Callbacks::kCopyB == nullptr && HardwareOf(Traits::A::pos) != Hardware::L1 &&
      HardwareOf(Traits::B::pos) != Hardware::L1;

  // Where along K this core starts. It is 0 unless K is whole chunks of both matrices.
  static PEMSIM_INLINE int32_t RotationOf(const Job& job) {
    const int32_t a = Least(job.cut_a.step_k, job.cut_a.depth) * job.base_k;
    const int32_t b = Least(job.cut_b.step_k, job.cut_b.depth) * job.base_k;
    const int32_t unit = Most(a, b);
    if (unit % Least(a, b) != 0 || job.k % unit != 0) return 0;
    return static_cast<int32_t>(AscendC::GetBlockIdx() % (job.k / unit)) * unit;
  }

  static PEMSIM_INLINE const Cut& CutOf(const Job& job) { return kIsA ? job.cut_a : job.cut_b; }
  static PEMSIM_INLINE int32_t LengthOf(const Job& job) { return kIsA ? job.m : job.n; }

  // A division is slow, and the divisor is often 1.
  static PEMSIM_INLINE uint32_t Quotient(uint32_t dividend, uint32_t divisor) {
    return (divisor & (divisor - 1)) == 0 ? dividend >> __builtin_ctz(divisor) : dividend / divisor;
  }

  PEMSIM_INLINE void Check(const Job& job, uint64_t matrix) const {
    if (!kInL1 && kCallback == nullptr && matrix == 0)
      Unsupported("Matmul: SetTensorA and SetTensorB must come before the first Iterate");
    if (job.k > job.base_k && (job.base_k & ((k_inner_ ? Fractals<T>::kC0 : kSide) - 1)) != 0)
      Unsupported("Matmul: baseK must be a whole number of fractals");
    if (kIsA && !Type::isTrans && kSide > 16 && !k_inner_)
      Unsupported("Matmul: a transposed A needs ISTRANS in its MatmulType");
    if (Fractals<T>::kWide && !k_inner_ && (kInL1 || kCallback != nullptr))
      Unsupported("Matmul: a float matrix from TSCM or a callback must have K as its inner axis");
  }

  PEMSIM_INLINE void PlanSlots(const Job& job, int32_t k_blocks) {
    const Cut& cut = CutOf(job);
    if constexpr (Traits::kLoadsSteps) {
      step_k_ = Least(cut.step_k, cut.depth);
      const bool whole_fractals = (cut.base & (k_inner_ ? 15 : kSide - 1)) == 0;
      step_ = k_blocks <= step_k_ && cut.step * step_k_ <= cut.depth && whole_fractals ? cut.step : 1;
    }
    k_chunks_ = Quotient(k_blocks + step_k_ - 1, step_k_);
    const uint32_t slot_size = BlockSize(job) * step_ * step_k_;
    const uint32_t slots = Least(Quotient(cut.depth, step_ * step_k_), kMaxSlots);
    if (slot_size != slot_size_ || slots != slots_) {
      cube.reads.AwaitAll();
#pragma nounroll
      for (uint32_t slot = 0; slot < slots; ++slot) read_at_[slot] = 0;
      slot_ = slots - 1;
    }
    slot_size_ = slot_size;
    slots_ = slots;
    rows_ = Quotient(slots, k_chunks_);
    // Starting after the latest row lets this matrix arrive while the one before is still read.
    first_row_ = Quotient(slot_, k_chunks_) + 1;
  }

  PEMSIM_INLINE uint32_t NextSlot() const { return slot_ + 1 == slots_ ? 0 : slot_ + 1; }

  PEMSIM_INLINE uint32_t SlotFor(int32_t row, int32_t chunk_k) const {
    if (rows_ == 0) return NextSlot();
    const uint32_t turn = row + first_row_;
    return (turn - Quotient(turn, rows_) * rows_) * k_chunks_ + chunk_k;
  }

  PEMSIM_INLINE int32_t TagOf(int32_t row, int32_t chunk_k) const { return row * k_chunks_ + chunk_k; }
  PEMSIM_INLINE bool Holds(uint32_t slot, int32_t tag) const {
    return (held_ >> slot & 1) != 0 && tags_[slot] == tag;
  }

  PEMSIM_INLINE Extent ExtentOf(const Job& job, int32_t row, int32_t chunk_k) const {
    const int32_t length = step_ * CutOf(job).base;
    const int32_t first_k = chunk_k * chunk_depth_;
    return {row * length, Least(LengthOf(job) - row * length, length), first_k,
            Least(job.k - first_k, chunk_depth_)};
  }

  PEMSIM_INLINE void Aim(const Job& job, int32_t k) {
    loader_.Aim(address_ + slot_ * slot_size_, chunk_, first_, Least(LengthOf(job) - first_, CutOf(job).base),
                k * job.base_k, k_inner_);
  }

  // Goes on to the next chunk of the row, which Prefetch has seen to unless there is one slot.
  PEMSIM_INLINE void Turn(const Job& job, int32_t k) {
    const uint32_t slot = NextSlot();
    const int32_t chunk_k = ++chunk_k_;
    if (unlikely(slot == slot_)) FetchApart(job, slot, row_, chunk_k);
    slot_ = slot;
    if (unlikely(job.k < (chunk_k + 1) * chunk_depth_)) {
      chunk_ = ExtentOf(job, row_, chunk_k);
      Aim(job, k);
    } else {
      loader_.MoveTo(address_ + slot * slot_size_);
    }
    cube.filled.Await(kIsA);
  }

  PEMSIM_INLINE void Prefetch(const Job& job) {
    const int32_t chunk_k = chunk_k_ + 1;
    if (unlikely(chunk_k == k_chunks_)) return PrefetchNextRow(job);
    const uint32_t slot = NextSlot();
    if (slot == slot_ || Holds(slot, TagOf(row_, chunk_k))) return;
    const int32_t first_k = chunk_k * chunk_depth_;
    Fetch(job, slot, row_, chunk_k,
          {chunk_.first, chunk_.length, first_k, Least(job.k - first_k, chunk_depth_)});
  }

  PEMSIM_INLINE void PrefetchNextRow(const Job& job) {
    if (next_row_ < 0) return;
    const uint32_t slot = SlotFor(next_row_, 0);
    if (slot != slot_ && !Holds(slot, TagOf(next_row_, 0))) FetchApart(job, slot, next_row_, 0);
  }

  // Fetch, for the places that are not in the innermost loop.
  __attribute__((noinline)) void FetchApart(const Job& job, uint32_t slot, int32_t row, int32_t chunk_k) {
    cube.DropPrefetch(kIsA);
    Fetch(job, slot, row, chunk_k, ExtentOf(job, row, chunk_k));
  }

  PEMSIM_INLINE void Fetch(const Job& job, uint32_t slot, int32_t row, int32_t chunk_k, const Extent chunk) {
    held_ |= uint64_t{1} << slot;
    tags_[slot] = TagOf(row, chunk_k);
    const uint32_t to = address_ + slot * slot_size_;
    cube.reads.AwaitUpTo(read_at_[slot]);
    if constexpr (kCallback != nullptr) {
      kCallback(LocalAt<int8_t>(kIsA ? TPosition::A1 : TPosition::B1, to, slot_size_),
                GlobalAt<int8_t>(kIsA ? job.a : job.b).GetPhyAddr(), kIsA ? row : chunk_k,
                kIsA ? chunk_k : row, kIsA ? chunk.length : chunk.depth, kIsA ? chunk.depth : chunk.length,
                job.user_info, job.user_data);
    } else if constexpr (kReorders) {
      const int32_t first_k = chunk.first_k + rotation_;
      copier_.Copy(to, {chunk.first, chunk.length, first_k < job.k ? first_k : first_k - job.k, chunk.depth},
                   k_inner_);
    } else {
      copier_.Copy(to, chunk, k_inner_);
    }
    cube.filled.Raise(kIsA);
  }

  ChunkCopier<T, Type::format> copier_;
  BlockLoader<T, kIsA> loader_;
  uint64_t held_ = 0;  // A bit for each slot.
  Extent chunk_ = {};
  uint32_t address_ = 0, slot_size_ = 0, slots_ = 0, slot_ = 0, rows_ = 0, first_row_ = 0;
  int32_t step_ = 1, step_k_ = 1, k_chunks_ = 1, chunk_depth_ = 0, rotation_ = 0;
  int32_t row_ = 0, next_row_ = 0, first_ = 0, chunk_k_ = 0, opened_at_ = 0, turn_at_ = 0;
  bool k_inner_ = true;
  int32_t tags_[kMaxSlots];
  uint32_t read_at_[kMaxSlots];
};

}  // namespace pemsim::mm
