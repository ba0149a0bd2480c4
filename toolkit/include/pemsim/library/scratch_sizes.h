// How much temporary UB each library call takes. The device code and the host's size functions both read it
// here.
#pragma once

#include <cstdint>

namespace pemsim {
namespace library {

constexpr uint32_t kRepeatBytes = 256;
constexpr uint32_t kFloatsPerRepeat = 64;
// Whole multiples of 16 rows keep packed values aligned, and an instruction repeats at most 255 times.
constexpr uint32_t kMostRows = 224;
// The least size reported for a call that needs no whole row at once holds this many columns.
constexpr uint32_t kSegment = 1024;

constexpr uint32_t RoundUp(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit * unit; }
constexpr uint32_t Least(uint32_t a, uint32_t b) { return a < b ? a : b; }

// The intermediate values that are alive at once, each of 32-bit lanes.
struct Need {
  uint32_t tiles;    // As large as the part of the input in hand.
  uint32_t per_row;  // One block for each row.

  constexpr explicit Need(uint32_t tile_count, uint32_t per_row_count = 0)
      : tiles(tile_count), per_row(per_row_count) {}

  constexpr uint32_t Bytes(uint32_t count) const { return tiles * RoundUp(count * 4, kRepeatBytes); }
  constexpr uint32_t Bytes(uint32_t rows, uint32_t pitch) const {
    return tiles * rows * pitch * 4 + per_row * RoundUp(rows * 32, kRepeatBytes);
  }
};

// The lane-by-lane calls whose host functions have the usual form: X(name, tiles).
// clang-format off
#define PEMSIM_LANE_CALLS(X)                                                                            \
  X(Acos, 7) X(Acosh, 7) X(Asin, 7) X(Asinh, 8) X(Atan, 6) X(Atanh, 7) X(Axpy, 2) X(Ceil, 1) X(Cos, 5)  \
  X(Cosh, 4) X(Digamma, 8) X(Erf, 6) X(Erfc, 5) X(Floor, 1) X(Fmod, 10) X(Frac, 2) X(GeGLU, 3)          \
  X(Lgamma, 8) X(Log, 2) X(Log10, 2) X(Log2, 2) X(ReGlu, 3) X(ReduceXorSum, 3) X(Sigmoid, 1) X(Sign, 4) \
  X(Sin, 5) X(Sinh, 5) X(Tan, 6) X(Tanh, 5) X(Trunc, 1) X(Xor, 2)
// clang-format on

#define PEMSIM_NEED(Name, tiles) constexpr Need k##Name{tiles};
PEMSIM_LANE_CALLS(PEMSIM_NEED)
#undef PEMSIM_NEED

constexpr Need kRound{1}, kExp{1}, kPower{8}, kGelu{4}, kSwish{2}, kSwiGLU{3}, kColumnSums{5}, kRearrange{5};
constexpr Need kSoftMax{2, 6}, kSoftMaxGrad{3, 3}, kSoftMaxFlashV3{3, 9}, kNorm{3, 5}, kNormGrad{4, 7};
constexpr Need kWelfordUpdate{4}, kWelfordFinalize{4, 5}, kReduce{3, 3}, kCumSum{6};
constexpr Need kQuant{3, 3}, kFilter{3, 1}, kTopK{6}, kTransData{6};

constexpr uint32_t kTopKSmallRows = 16;

constexpr uint32_t TopKBytes(uint32_t inner, bool small) {
  return small ? kTopK.Bytes(kTopKSmallRows * inner) + kRearrange.Bytes(1) : kTopK.Bytes(inner);
}

}  // namespace library
}  // namespace pemsim
