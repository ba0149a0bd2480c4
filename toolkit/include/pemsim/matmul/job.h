// One multiplication as plain data, the order of its base blocks, and where each goes in C.
#pragma once

#include "types.h"

namespace pemsim::mm {

// How one of A and B is cut up. "Outer" is its axis that is not K.
struct Cut {
  uint16_t base;
  uint16_t step;
  uint16_t step_k;
  uint16_t depth;
};

struct Job {
  uint64_t a = 0;  // In global memory, or in L1 for position TSCM.
  uint64_t b = 0;
  uint64_t bias = 0;
  uint64_t scale = 0;  // A value, or the address of one for each column.
  uint64_t user_info = 0;
  uint64_t user_data = 0;
  uint64_t sparse_index = 0;
  int32_t org_m = 0, org_n = 0, org_ka = 0, org_kb = 0;
  int32_t m = 0, n = 0, k = 0;
  Cut cut_a = {}, cut_b = {};
  uint16_t base_k = 0;
  bool doubles_inputs = false;  // In L0A and L0B.
  bool doubles_sums = false;    // In L0C.
  bool n_first = false;
  bool transposes_a = false;
  bool transposes_b = false;
  bool has_bias = false;
  bool has_scale = false;
  bool scales_columns = false;
};

// A base block of C, in elements.
struct Tile {
  int32_t first_row, first_column, rows, columns;
};

// The order of base blocks. Along M first, a step of N is finished before M moves; and likewise along N.
template <class Traits>
class TileWalk {
 public:
  PEMSIM_INLINE bool started() const { return started_; }
  PEMSIM_INLINE void Stop() { started_ = false; }

  // Moves to the first or next block. After the last it stops, and returns false.
  PEMSIM_INLINE bool Advance(const Job& job) {
    if (kByParts && started_ && ++part_ * job.base_k < job.k) return true;
    part_ = 0;
    do {
      started_ = started_ ? Step(job) : Start(job);
    } while (started_ && !Traits::Policy::Computes(row(), column()));
    return started_;
  }

  PEMSIM_INLINE int32_t row() const { return n_first_ ? grouped_ : walked_; }
  PEMSIM_INLINE int32_t column() const { return n_first_ ? walked_ : grouped_; }
  PEMSIM_INLINE int32_t k_count() const { return k_count_; }
  // The base blocks along K that this one sums.
  PEMSIM_INLINE int32_t first_k() const { return kByParts ? part_ : 0; }
  PEMSIM_INLINE int32_t end_k() const { return kByParts ? part_ + 1 : k_count_; }

  PEMSIM_INLINE AscendC::MatrixOffset OffsetOf(const Job& job) const {
    const Tile tile = TileOf(job);
    return {tile.first_row * job.org_n + tile.first_column, row(), column(), tile.rows, tile.columns};
  }

  PEMSIM_INLINE Tile TileOf(const Job& job) const {
    const int32_t first_row = row() * job.cut_a.base;
    const int32_t first_column = column() * job.cut_b.base;
    return {first_row, first_column, Least(job.m - first_row, job.cut_a.base),
            Least(job.n - first_column, job.cut_b.base)};
  }

 private:
  static constexpr bool kByParts = Traits::kConfig.isPartialOutput;

  PEMSIM_INLINE bool Start(const Job& job) {
    if (unlikely(job.base_k == 0)) Unsupported("Matmul: no tiling was given to REGIST_MATMUL_OBJ or Init");
    const int32_t rows = Pieces(job.m, job.cut_a.base);
    const int32_t columns = Pieces(job.n, job.cut_b.base);
    n_first_ = job.n_first;
    walked_count_ = n_first_ ? columns : rows;
    grouped_count_ = n_first_ ? rows : columns;
    k_count_ = Pieces(job.k, job.base_k);
    walked_ = grouped_ = group_start_ = 0;
    return job.m > 0 && job.n > 0 && job.k > 0;
  }

  PEMSIM_INLINE bool Step(const Job& job) {
    const int32_t group_end = Least(group_start_ + (n_first_ ? job.cut_a : job.cut_b).step, grouped_count_);
    if (++grouped_ < group_end) return true;
    if (++walked_ == walked_count_) {
      walked_ = 0;
      group_start_ = group_end;
    }
    grouped_ = group_start_;
    return grouped_ < grouped_count_;
  }

  int32_t walked_ = 0, grouped_ = 0, group_start_ = 0, part_ = 0;
  int32_t walked_count_ = 0, grouped_count_ = 0, k_count_ = 0;
  bool n_first_ = false;
  bool started_ = false;
};

// Where C goes.
struct Target {
  uint64_t address = 0;
  int32_t pitch = 0;    // The length of a row, or for NZ the number of rows.
  bool packed = false;  // A block is written at `address` as a matrix of its own.
  bool in_l1 = false;
  uint8_t atomic = 0;
};

template <class Traits>
struct OutputLayout {
  using T = typename Traits::Output;
  static constexpr bool kNz = Traits::C::format == CubeFormat::NZ;
  static constexpr int32_t kNzWidth = sizeof(T) == 1 ? 32 : Traits::kConfig.isEnableChannelSplit ? 8 : 16;
  static constexpr int32_t kRowUnit = kNz                                         ? kNzWidth
                                      : Traits::C::format == CubeFormat::ND_ALIGN ? ElementsIn<T>(kBlock)
                                                                                  : 1;

  static PEMSIM_INLINE int32_t PitchOf(int32_t rows, int32_t columns) {
    return kNz ? rows : Padded(columns, kRowUnit);
  }
  static PEMSIM_INLINE int64_t SizeOf(int32_t rows, int32_t columns) {
    return int64_t{rows} * Padded(columns, kRowUnit);
  }

  static PEMSIM_INLINE int64_t OffsetOf(const Tile& tile, int64_t pitch) {
    return kNz ? tile.first_column * pitch + int64_t{tile.first_row} * kNzWidth
               : tile.first_row * pitch + tile.first_column;
  }
};

template <class T>
PEMSIM_INLINE GlobalTensor<T> GlobalAt(uint64_t address) {
  GlobalTensor<T> tensor;
  tensor.address = address;
  return tensor;
}

template <class T>
PEMSIM_INLINE LocalTensor<T> LocalAt(TPosition position, uint32_t address, uint32_t bytes = 0) {
  return LocalTensor<T>(Place{address, bytes, position, 0});
}

// Where each matrix of a batch starts, in elements: runs of `run` matrices, `stride` apart.
struct BatchStrides {
  int32_t run;
  int32_t stride;
  int64_t run_stride;

  PEMSIM_INLINE int64_t OffsetOf(int32_t index) const {
    return index / run * run_stride + int64_t{index % run} * stride;
  }
};

struct Batch {
  BatchStrides a, b, c;
  int32_t count_a, count_b;
  int32_t loops;
  int32_t summed;  // This many consecutive products go into one matrix of C.
};

}  // namespace pemsim::mm
