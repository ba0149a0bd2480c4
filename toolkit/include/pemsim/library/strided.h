// Vector instructions over rows, each followed by the barrier that lets the next one read its result.
#pragma once

#include "scratch.h"

namespace pemsim::library {

// One operand, as rows.
struct Walk {
  uint64_t address = 0;  // Or a scalar's bits, if `spread` and without a pitch.
  uint32_t pitch = 0;    // In bytes. With 0, every row is the same.
  bool spread = false;   // One block stands for the whole row.

  template <class T>
  PEMSIM_INLINE uint64_t At(uint32_t row, uint32_t column) const {
    return address + row * pitch + (spread ? 0 : BytesOf<T>(column));
  }
};

constexpr Walk kNoOperand{0, 0, true};

template <class T>
PEMSIM_INLINE Walk RowsOf(const LocalTensor<T>& tensor, uint32_t pitch) {
  return {tensor.GetPhyAddr(), BytesOf<T>(pitch)};
}

template <Opcode kOpcode, class Dst, class Src = Dst>
PEMSIM_INLINE void Run(const VectorCall& call, uint32_t count) {
  OverCount<kOpcode, Dst, Src>(call, count);
  AscendC::PipeBarrier<PIPE_V>();
}

// Repeats go down the rows or along them, whichever takes fewer instructions. A `dst` without a pitch
// accumulates.
template <Opcode kOpcode, class Dst, class Src = Dst>
PEMSIM_INLINE void RunOverRows(const Walk& dst, const Walk& src0, const Walk& src1, uint32_t rows,
                               uint32_t columns, uint64_t argument = 0) {
  constexpr uint32_t kLanes = kRepeatBytes / (sizeof(Dst) > sizeof(Src) ? sizeof(Dst) : sizeof(Src));
  constexpr uint32_t kMostRepeats = AscendC::MAX_REPEAT_TIMES;
  const uint64_t blocks = PackStrides(1, !src0.spread, !src1.spread);
  const auto at = [&](uint32_t row, uint32_t column) PEMSIM_LAMBDA {
    return VectorCall{dst.At<Dst>(row, column), src0.At<Src>(row, column), src1.At<Src>(row, column),
                      argument};
  };
  if (columns <= rows * kLanes && (dst.pitch | src0.pitch | src1.pitch) / kBlock <= UINT8_MAX) {
    const Strides down{blocks, PackStrides(dst.pitch / kBlock, src0.pitch / kBlock, src1.pitch / kBlock)};
    for (uint32_t row = 0; row < rows; row += kMostRepeats) {
      for (uint32_t column = 0; column < columns; column += kLanes)
        OverRepeats<kOpcode, Dst, Src>(at(row, column), Least(kLanes, columns - column),
                                       Least(kMostRepeats, rows - row), down);
      AscendC::PipeBarrier<PIPE_V>();
    }
  } else {
    constexpr uint32_t kSrcBlocks = BytesOf<Src>(kLanes) / kBlock;
    const Strides along{blocks, PackStrides(BytesOf<Dst>(kLanes) / kBlock, src0.spread ? 0 : kSrcBlocks,
                                            src1.spread ? 0 : kSrcBlocks)};
    AscendC::SetMaskCount();
    Emit<Opcode::kSetMask>(columns);
    for (uint32_t row = 0; row < rows; ++row) {
      OverRepeats<kOpcode, Dst, Src, false>(at(row, 0), 0, 1, along);
      if (dst.pitch == 0 || row == rows - 1) AscendC::PipeBarrier<PIPE_V>();
    }
    AscendC::SetMaskNorm();
  }
  AscendC::ResetMask();
}

// The integer as wide as T. Adding 0 to it copies any bits unchanged.
template <class T>
using Word = std::conditional_t<sizeof(T) == 2, int16_t, int32_t>;

// Copies or converts in one instruction's step, rounding to nearest even.
template <class Dst, class Src>
PEMSIM_INLINE void Convert(const Walk& dst, const Walk& src, uint32_t rows, uint32_t columns) {
  constexpr bool kCopies = __is_same(Dst, Src);
  constexpr Opcode kOpcode = kCopies ? Opcode::kVadds : Opcode::kVconv;
  using To = std::conditional_t<kCopies, Word<Dst>, Dst>;
  using From = std::conditional_t<kCopies, Word<Src>, Src>;
  constexpr auto kRounding = static_cast<uint64_t>(
      kCopies || sizeof(Dst) > sizeof(Src) ? AscendC::RoundMode::CAST_NONE : AscendC::RoundMode::CAST_RINT);
  const uint32_t pitch = ElementsIn<Dst>(dst.pitch);
  const bool flat =
      rows == 1 || (pitch == ElementsIn<Src>(src.pitch) && pitch - columns < ElementsIn<Dst>(kBlock));
  if (flat && !src.spread) {
    Run<kOpcode, To, From>({dst.address, src.address, 0, kRounding}, (rows - 1) * pitch + columns);
  } else {
    RunOverRows<kOpcode, To, From>(dst, src, kNoOperand, rows, columns, kRounding);
  }
}

// The scalar unit's view of UB, for use between two handovers.
template <class T>
PEMSIM_INLINE T* Scalars(const LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace pemsim::library
