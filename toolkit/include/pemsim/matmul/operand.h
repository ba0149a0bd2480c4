// The way of A or B from global memory through L1 to L0A or L0B.
#pragma once

#include "../ascendc/copy_layouts.h"
#include "../ascendc/cube.h"
#include "cube_state.h"

namespace pemsim::mm {

template <bool kFirst, class First, class Second>
struct Choose : Same<First> {};
template <class First, class Second>
struct Choose<false, First, Second> : Same<Second> {};

// L1 is a cache of chunks. A chunk is what one copy brings: a base block, or under MDL a step of them. It
// keeps the orientation that it has in global memory. If a whole row of chunks along K fits, rows stay until
// they are displaced; otherwise chunks go round a ring. The next chunk is fetched while the present one is
// read.
template <class Traits, bool kIsA>
class Operand {
  using Type = typename Choose<kIsA, typename Traits::A, typename Traits::B>::Type;
  using T = typename Type::T;
  // Copies into L1 move int4 as bytes.
  using Unit = typename Choose<kBits<T> == 4, int8_t, T>::Type;

 public:
  static constexpr int32_t kSide = SquareSide(kBits<T>);
  static constexpr bool kInL1 = HardwareOf(Type::pos) == Hardware::L1;

  static PEMSIM_INLINE uint32_t BlockSize(const Job& job) {
    return BytesOf<T>(Padded<uint32_t>(CutOf(job).base, kIsA && !Type::isTrans ? 16 : kSide) *
                      Padded<uint32_t>(job.base_k, kSide));
  }
  static PEMSIM_INLINE uint32_t L1Size(const Job& job) {
    return kInL1 ? 0 : BlockSize(job) * CutOf(job).depth;
  }

  // Starts on a new matrix, with its share of L1 at `address`.
  PEMSIM_INLINE void Begin(const Job& job, uint32_t address) {
    k_inner_ = kIsA ? !job.transposes_a : job.transposes_b;
    Check(job);
    address_ = address;
    held_ = 0;
    const int32_t k_blocks = Pieces(job.k, job.base_k);
    if constexpr (kInL1) {
      step_ = Pieces(LengthOf(job), CutOf(job).base);
      step_k_ = k_blocks;
    } else {
      PlanSlots(job, k_blocks);
    }
  }

  PEMSIM_INLINE void Forget() { held_ = 0; }

  // Whether base block `k` is the first that the present chunk does not hold.
  PEMSIM_INLINE bool EndsAt(int32_t k) const { return k == end_k_; }

  // Makes the chunk that holds a base block the present one.
  PEMSIM_INLINE void Enter(const Job& job, int32_t outer, int32_t k) {
    row_ = outer / step_;
    chunk_k_ = k / step_k_;
    end_k_ = (chunk_k_ + 1) * step_k_;
    present_ = ExtentOf(job, row_, chunk_k_);
    if constexpr (kInL1) {
      present_address_ = static_cast<uint32_t>(kIsA ? job.a : job.b);
    } else {
      if (rows_ != 0 || !Holds(slot_, row_, chunk_k_)) slot_ = SlotFor(row_, chunk_k_);
      if (!Holds(slot_, row_, chunk_k_)) Fetch(job, slot_, row_, chunk_k_);
      cube.filled[kIsA].Await();
      present_address_ = address_ + slot_ * slot_size_;
    }
  }

  // Fetches the chunk after the present one. `next_outer` belongs to the next block of C, or is negative.
  PEMSIM_INLINE void Prefetch(const Job& job, int32_t next_outer) {
    const bool last = chunk_k_ + 1 == k_chunks_;
    if (kInL1 || (last && next_outer < 0)) return;
    const int32_t row = last ? next_outer / step_ : row_;
    const int32_t chunk_k = last ? 0 : chunk_k_ + 1;
    const uint32_t slot = SlotFor(row, chunk_k);
    if (slot != slot_ && !Holds(slot, row, chunk_k)) Fetch(job, slot, row, chunk_k);
  }

  // Loads `length` x `depth` elements, from (`first`, `first_k`) of the matrix, out of the present chunk.
  PEMSIM_INLINE void Load(uint32_t to, int32_t first, int32_t length, int32_t first_k, int32_t depth) {
    if constexpr (!kInL1) read_at_[slot_] = cube.reads.Tick();
    const uint32_t outer = first - present_.first;
    const uint32_t k = first_k - present_.first_k;
    if (k_inner_) {
      LoadStraight(to, outer, length, k, depth);
    } else {
      LoadTransposed(to, outer, length, k, depth);
    }
  }

  // Whether Load pads to whole squares.
  PEMSIM_INLINE bool transposes_squares() const { return !k_inner_; }

 private:
  static constexpr uint32_t kC0 = ElementsIn<T>(kBlock);
  static constexpr uint32_t kFractal = 16 * kBlock;
  static constexpr uint32_t kMaxSlots = 64;
  static constexpr uint32_t kSquareFractals = BytesOf<T>(kSide * kSide) / kFractal;
  // A square of 32-bit elements is two fractals side by side, which L1 must hold together.
  static constexpr bool kWide = kBits<T> == 32;
  static constexpr AscendC::MatmulCopyIn kCallback =
      kIsA ? Traits::Callbacks::kCopyA : Traits::Callbacks::kCopyB;
  static constexpr TPosition kL1 = kIsA ? TPosition::A1 : TPosition::B1;
  static constexpr TPosition kL0 = kIsA ? TPosition::A2 : TPosition::B2;

  struct Extent {
    int32_t first, length, first_k, depth;
  };

  // One direction of a grid of fractals or squares. The source counts those; the destination counts fractals.
  struct Axis {
    uint32_t count, source_stride, destination_stride;
  };

  static PEMSIM_INLINE const Cut& CutOf(const Job& job) { return kIsA ? job.cut_a : job.cut_b; }
  static PEMSIM_INLINE int32_t LengthOf(const Job& job) { return kIsA ? job.m : job.n; }

  PEMSIM_INLINE void Check(const Job& job) const {
    if (unlikely(!kInL1 && kCallback == nullptr && (kIsA ? job.a : job.b) == 0))
      Unsupported("Matmul: SetTensorA and SetTensorB must come before the first Iterate");
    if (unlikely(job.k > job.base_k && job.base_k % (k_inner_ ? kC0 : kSide) != 0))
      Unsupported("Matmul: baseK must be a whole number of fractals");
    if (unlikely(kIsA && !Type::isTrans && kSide > 16 && !k_inner_))
      Unsupported("Matmul: a transposed A needs ISTRANS in its MatmulType");
    if (unlikely(kWide && !k_inner_ && (kInL1 || kCallback != nullptr)))
      Unsupported("Matmul: a float matrix from TSCM or a callback must have K as its inner axis");
  }

  PEMSIM_INLINE void PlanSlots(const Job& job, int32_t k_blocks) {
    const Cut& cut = CutOf(job);
    step_k_ = Traits::kLoadsSteps ? Least(cut.step_k, cut.depth) : 1;
    const bool whole_step = Traits::kLoadsSteps && k_blocks <= step_k_ && cut.step * step_k_ <= cut.depth &&
                            cut.base % (k_inner_ ? 16 : kSide) == 0;
    step_ = whole_step ? cut.step : 1;
    k_chunks_ = Pieces(k_blocks, step_k_);
    const uint32_t slot_size = BlockSize(job) * step_ * step_k_;
    const uint32_t slots = Least<uint32_t>(cut.depth / (step_ * step_k_), kMaxSlots);
    if (slot_size != slot_size_ || slots != slots_) {
      cube.reads.AwaitAll();
      for (uint32_t slot = 0; slot < slots; ++slot) read_at_[slot] = 0;
      slot_ = slots - 1;
    }
    slot_size_ = slot_size;
    slots_ = slots;
    rows_ = slots / k_chunks_;
    // Starting after the latest row lets this matrix arrive while the one before is still read.
    first_row_ = slot_ / k_chunks_ + 1;
  }

  PEMSIM_INLINE uint32_t SlotFor(int32_t row, int32_t chunk_k) const {
    if (rows_ != 0) return (row + first_row_) % rows_ * k_chunks_ + chunk_k;
    return slot_ + 1 == slots_ ? 0 : slot_ + 1;
  }

  PEMSIM_INLINE bool Holds(uint32_t slot, int32_t row, int32_t chunk_k) const {
    return (held_ >> slot & 1) != 0 && chunk_in_[slot] == row * k_chunks_ + chunk_k;
  }

  PEMSIM_INLINE Extent ExtentOf(const Job& job, int32_t row, int32_t chunk_k) const {
    const int32_t length = step_ * CutOf(job).base;
    const int32_t depth = step_k_ * job.base_k;
    return {row * length, Least(LengthOf(job) - row * length, length), chunk_k * depth,
            Least(job.k - chunk_k * depth, depth)};
  }

  __attribute__((noinline)) void Fetch(const Job& job, uint32_t slot, int32_t row, int32_t chunk_k) {
    cube.reads.AwaitUpTo(read_at_[slot]);
    held_ |= uint64_t{1} << slot;
    chunk_in_[slot] = row * k_chunks_ + chunk_k;
    const uint32_t to = address_ + slot * slot_size_;
    const Extent chunk = ExtentOf(job, row, chunk_k);
    if constexpr (kCallback != nullptr) {
      kCallback(LocalAt<int8_t>(kL1, to, slot_size_), GlobalAt<int8_t>(kIsA ? job.a : job.b).GetPhyAddr(),
                kIsA ? row : chunk_k, kIsA ? chunk_k : row, kIsA ? chunk.length : chunk.depth,
                kIsA ? chunk.depth : chunk.length, job.user_info, job.user_data);
    } else {
      CopyChunk(job, to, chunk);
    }
    cube.filled[kIsA].Raise();
  }

  PEMSIM_INLINE void CopyChunk(const Job& job, uint32_t to, const Extent& chunk) const {
    const int32_t org_outer = kIsA ? job.org_m : job.org_n;
    const int32_t org_k = kIsA ? job.org_ka : job.org_kb;
    const uint32_t row_unit = k_inner_ ? 16 : kSide;
    const uint64_t pitch = Type::format == CubeFormat::NZ
                               ? Padded<uint32_t>(k_inner_ ? org_outer : org_k, row_unit)
                               : (k_inner_ ? org_k : org_outer);
    const Tile part = k_inner_ ? Tile{chunk.first, chunk.first_k, chunk.length, chunk.depth}
                               : Tile{chunk.first_k, chunk.first, chunk.depth, chunk.length};
    const int32_t band = kWide && !k_inner_ ? 16 : part.rows;
    for (int32_t done = 0; done < part.rows; done += band) {
      CopyRows(to + BytesOf<T>(done * Padded(part.columns, 16)), kIsA ? job.a : job.b, pitch,
               {part.first_row + done, part.first_column, Least(part.rows - done, band), part.columns},
               Padded<uint32_t>(band, row_unit));
    }
  }

  // Into columns of `height` rows. A pitch too long for its field takes a copy for each row or column.
  static PEMSIM_INLINE void CopyRows(uint32_t to, uint64_t matrix, uint64_t pitch, const Tile& part,
                                     uint32_t height) {
    if constexpr (Type::format == CubeFormat::NZ) {
      const uint64_t from = matrix + (part.first_column / kC0 * pitch + part.first_row) * kBlock;
      const uint32_t columns = Pieces<uint32_t>(part.columns, kC0);
      const uint32_t at_once = pitch <= UINT16_MAX ? columns : 1;
      for (uint32_t i = 0; i < columns; i += at_once) {
        DataCopy(LocalAt<Unit>(kL1, to + i * height * kBlock), GlobalAt<Unit>(from + i * pitch * kBlock),
                 AscendC::DataCopyParams(at_once, part.rows, pitch - part.rows, height - part.rows));
      }
    } else {
      const uint64_t from = matrix + BytesOf<T>(part.first_row * pitch + part.first_column);
      const uint64_t units = BytesOf<T>(pitch) / sizeof(Unit);
      const int32_t at_once = units <= UINT16_MAX ? part.rows : 1;
      for (int32_t i = 0; i < part.rows; i += at_once) {
        DataCopy(LocalAt<Unit>(kL1, to + i * kBlock), GlobalAt<Unit>(from + i * units * sizeof(Unit)),
                 AscendC::Nd2NzParams(1, at_once, Pieces(part.columns * kBits<T>, kBits<Unit>), 0,
                                      Least<uint64_t>(units, UINT16_MAX), height, 1, 0));
      }
    }
  }

  PEMSIM_INLINE void LoadStraight(uint32_t to, uint32_t outer, uint32_t length, uint32_t k,
                                  uint32_t depth) const {
    const uint32_t height = Pieces<uint32_t>(present_.length, 16);
    const uint32_t outers = Pieces(length, 16);
    const uint32_t depths = Pieces(depth, kC0);
    const uint32_t from = present_address_ + (k / kC0 * height + outer / 16) * kFractal;
    ForEachLine({outers, 1, kIsA ? depths : 1}, {depths, height, kIsA ? 1 : outers}, to, from, kFractal,
                [](const LocalTensor<T>& dst, const LocalTensor<T>& src, const Axis& line) {
                  LoadData(dst, src,
                           AscendC::LoadData2DParams(0, line.count, line.source_stride, 0,
                                                     line.destination_stride - 1, false, 0));
                });
  }

  PEMSIM_INLINE void LoadTransposed(uint32_t to, uint32_t outer, uint32_t length, uint32_t k,
                                    uint32_t depth) const {
    const uint32_t outers = Pieces(length, kSide);
    const uint32_t depths = Pieces(depth, kSide);
    const uint32_t outer_stride = kWide ? 1 : Pieces<uint32_t>(present_.depth, kSide);
    const uint32_t k_stride = kWide ? Pieces<uint32_t>(present_.length, kSide) : 1;
    // A square arrives as fractals that follow one another along K if it is wide, and along M or N if not.
    constexpr uint32_t kAlongOuter = kSide / 16;
    constexpr uint32_t kAlongK = kSide / kC0;
    const uint32_t next_outer = kIsA ? depths * kAlongK : 1;
    const uint32_t next_k = kIsA ? 1 : outers * kAlongOuter;
    const uint32_t fractal_gap = (kWide ? next_k : next_outer) - 1;
    constexpr uint32_t kSquare = kSquareFractals * kFractal;
    const uint32_t from = present_address_ + (outer / kSide * outer_stride + k / kSide * k_stride) * kSquare;
    ForEachLine({outers, outer_stride, next_outer * kAlongOuter}, {depths, k_stride, next_k * kAlongK}, to,
                from, kSquare, [&](const LocalTensor<T>& dst, const LocalTensor<T>& src, const Axis& line) {
                  if constexpr (kSquareFractals == 1) {
                    LoadData(dst, src,
                             AscendC::LoadData2DParams(0, line.count, line.source_stride, 0,
                                                       line.destination_stride - 1, true, 0));
                  } else {
                    LoadDataWithTranspose(
                        dst, src,
                        AscendC::LoadData2dTransposeParams(0, line.count, line.source_stride,
                                                           line.destination_stride - 1, fractal_gap));
                  }
                });
  }

  // One instruction loads a line of the grid, so lines run along the longer axis.
  template <class LoadLine>
  static PEMSIM_INLINE void ForEachLine(Axis outer, Axis k, uint32_t to, uint32_t from, uint32_t source_unit,
                                        LoadLine load) {
    const bool along_k = k.count <= UINT8_MAX && (k.count >= outer.count || outer.count > UINT8_MAX);
    const Axis line = along_k ? k : outer;
    const Axis across = along_k ? outer : k;
#pragma nounroll
    for (uint32_t i = 0; i < across.count; ++i) {
      load(LocalAt<T>(kL0, to), LocalAt<T>(kL1, from), line);
      to += across.destination_stride * kFractal;
      from += across.source_stride * source_unit;
    }
  }

  uint64_t held_ = 0;  // A bit for each slot.
  Extent present_ = {};
  uint32_t present_address_ = 0, address_ = 0, slot_size_ = 0, slots_ = 0, slot_ = 0, rows_ = 0,
           first_row_ = 0;
  int32_t step_ = 1, step_k_ = 1, k_chunks_ = 1;
  int32_t row_ = 0, chunk_k_ = 0, end_k_ = 0;
  bool k_inner_ = true;
  int32_t chunk_in_[kMaxSlots];
  uint32_t read_at_[kMaxSlots];
};

}  // namespace pemsim::mm
