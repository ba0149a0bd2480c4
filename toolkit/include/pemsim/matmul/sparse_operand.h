// A sparse B: two of every four weights along K, and an index of their places. It stands in for Operand.
#pragma once

#include "cube_state.h"
#include "transfers.h"

namespace pemsim::mm {

// Base blocks take turns in two slots of L1, each with its weights and then its index.
template <class Traits>
class SparseOperand {
  static_assert(__is_same(typename Traits::Input, int8_t) && Traits::B::isTrans &&
                    Traits::B::pos == TPosition::GM,
                "Matmul: a sparse B must be int8_t, transposed, and in global memory");

 public:
  static constexpr int32_t kSide = Fractals<int8_t>::kSide;

  static PEMSIM_INLINE uint32_t BlockSize(const Job& job) {
    return FractalsIn(job.cut_b.base, job.base_k) * Fractals<int8_t>::kBytes;
  }
  static PEMSIM_INLINE uint32_t L1Size(const Job& job) { return Slots(job) * SlotSize(job); }

  PEMSIM_INLINE void Begin(const Job& job, uint32_t address, int32_t /*k_blocks*/) {
    if (job.b == 0 || job.sparse_index == 0)
      Unsupported("Matmul: SetTensorB and SetSparseIndex must come before the first Iterate");
    if (job.k > job.base_k && job.base_k % kDepth != 0)
      Unsupported("Matmul: with a sparse B, baseK must be a multiple of 64");
    address_ = address;
    copier_.Begin(job.b, job.org_n, job.org_kb / 2, true);
  }

  PEMSIM_INLINE void Forget() {}

  PEMSIM_INLINE void Open(const Job& job, int32_t outer, int32_t /*next_outer*/, int32_t /*k*/) {
    first_ = outer * job.cut_b.base;
    length_ = Least(job.n - first_, job.cut_b.base);
  }

  PEMSIM_INLINE void Reach(const Job& job, int32_t k) {
    const int32_t first_k = k * job.base_k;
    const int32_t depth = Least(job.k - first_k, job.base_k);
    slot_ = (slot_ + 1) % Slots(job);
    weights_ = address_ + slot_ * SlotSize(job);
    index_ = weights_ + BlockSize(job);
    cube.reads.AwaitUpTo(read_at_[slot_]);
    copier_.Copy(weights_, {first_, length_, first_k / 2, Pieces(depth, 2)}, true);
    // The index has a column of kIndexBytes for each fractal along K.
    const uint32_t pitch = Padded(job.org_n, 16) * kIndexBytes;
    const uint32_t column = Padded(length_, 16) * kIndexBytes;
    DataCopy(
        LocalAt<uint8_t>(TPosition::B1, index_),
        GlobalAt<uint8_t>(job.sparse_index + uint64_t{pitch} * (first_k / kDepth) + first_ * kIndexBytes),
        AscendC::DataCopyParams(Pieces(depth, kDepth), column / kBlock, (pitch - column) / kBlock, 0));
    cube.filled.HandOver();
  }

  PEMSIM_INLINE void Load(uint32_t to, int32_t depth) {
    read_at_[slot_] = cube.reads.Tick();
    LoadDataWithSparse(LocalAt<int8_t>(TPosition::B2, to), LocalAt<int8_t>(TPosition::B1, weights_),
                       LocalAt<uint8_t>(TPosition::B1, index_),
                       AscendC::LoadData2DParams(0, FractalsIn(length_, depth), 0, 0, 0, false, 0));
  }

  PEMSIM_INLINE bool transposes_squares() const { return false; }

 private:
  static constexpr int32_t kDepth = 64;  // Of one fractal, before it was thinned out.
  static constexpr uint32_t kIndexBytes = 8;

  static PEMSIM_INLINE uint32_t FractalsIn(int32_t length, int32_t depth) {
    return Pieces(length, 16) * Pieces(depth, kDepth);
  }
  static PEMSIM_INLINE uint32_t SlotSize(const Job& job) { return BlockSize(job) + BlockSize(job) / 4; }
  static PEMSIM_INLINE uint32_t Slots(const Job& job) { return job.cut_b.depth > 1 ? 2 : 1; }

  ChunkCopier<int8_t, Traits::B::format> copier_;
  uint32_t address_ = 0, weights_ = 0, index_ = 0, slot_ = 0, read_at_[2] = {};
  int32_t first_ = 0, length_ = 0;
};

}  // namespace pemsim::mm
