// How many base blocks of each matrix L1 holds. Host tiling and GetMatmulApiTiling share it. Compiles as
// C++11.
#pragma once

#include "cube_tiling.h"

#if __cplusplus >= 201402L
#define PEMSIM_CONSTEXPR_LOOPS constexpr
#else
#define PEMSIM_CONSTEXPR_LOOPS inline
#endif

namespace pemsim {  // NOLINT(modernize-concat-nested-namespaces)
namespace mm {

using AscendC::tiling::TCubeTiling;

template <class T>
struct Same {
  using Type = T;
};

template <class T>
constexpr T Least(T a, typename Same<T>::Type b) {
  return a < b ? a : b;
}
template <class T>
constexpr T Most(T a, typename Same<T>::Type b) {
  return a > b ? a : b;
}
template <class T>
constexpr T Pieces(T length, typename Same<T>::Type piece) {
  return (length + piece - 1) / piece;
}
template <class T>
constexpr T Padded(T length, typename Same<T>::Type unit) {
  return Pieces(length, unit) * unit;
}

// The side of the smallest square that can be transposed on the way from L1.
constexpr int32_t SquareSide(int32_t bits) { return Most(16, 256 / bits); }

// Enough for a base block whether or not it is transposed.
constexpr int64_t BlockBytes(int32_t outer, int32_t depth, int32_t bits) {
  return int64_t{Padded(outer, SquareSide(bits))} * Padded(depth, SquareSide(bits)) * bits / 8;
}

// What L1 keeps beside the matrices for each column of a base block: a bias, and a scale.
constexpr int32_t kBiasBytes = 4;
constexpr int32_t kScaleBytes = 8;

// One matrix's share of L1.
struct L1Share {
  int64_t block_bytes;
  int64_t outer_blocks;  // In one core's M or N.
  int64_t step;
  int64_t step_k;
  int64_t buffers;

  constexpr int64_t Depth() const { return step * step_k * buffers; }
  constexpr int64_t Bytes() const { return Depth() * block_bytes; }
};

// Takes `wanted` if it fits.
PEMSIM_CONSTEXPR_LOOPS bool Grow(L1Share& share, int64_t step, int64_t step_k, int64_t buffers,
                                 int64_t& spare) {
  const L1Share wanted = {share.block_bytes, share.outer_blocks, step, step_k, buffers};
  if (wanted.Bytes() - share.Bytes() > spare) return false;
  spare -= wanted.Bytes() - share.Bytes();
  share = wanted;
  return true;
}

// Doubles the step along K. A matrix that is one row of blocks, and held whole, needs no second buffer.
PEMSIM_CONSTEXPR_LOOPS bool Deepen(L1Share& share, int64_t k_blocks, int64_t& spare) {
  if (share.step_k >= k_blocks) return false;
  const int64_t step_k = Least(share.step_k * 2, k_blocks);
  return Grow(share, 1, step_k, step_k == k_blocks && share.outer_blocks == 1 ? 1 : share.buffers, spare);
}

// Fills the steps and depths from the single-core and base shapes. False if not even one block of each fits.
PEMSIM_CONSTEXPR_LOOPS bool PlanL1(TCubeTiling& tiling, int32_t bits, int64_t l1_bytes) {
  const int64_t k_blocks = Pieces(tiling.singleCoreK, tiling.baseK);
  L1Share a = {BlockBytes(tiling.baseM, tiling.baseK, bits), Pieces(tiling.singleCoreM, tiling.baseM), 1, 1,
               1};
  L1Share b = {BlockBytes(tiling.baseN, tiling.baseK, bits), Pieces(tiling.singleCoreN, tiling.baseN), 1, 1,
               1};
  int64_t spare = l1_bytes - a.Bytes() - b.Bytes();
  if (spare < 0) return false;
  if (a.outer_blocks * k_blocks > 1) Grow(a, 1, 1, 2, spare);
  if (b.outer_blocks * k_blocks > 1) Grow(b, 1, 1, 2, spare);
  for (bool grew = true; grew;) {
    grew = Deepen(a, k_blocks, spare);
    grew = Deepen(b, k_blocks, spare) || grew;
  }
  // The matrix that is walked again and again is kept whole if it can be. That leaves the order of blocks
  // plain.
  L1Share& repeated = tiling.iterateOrder == 0 ? a : b;
  const L1Share& other = tiling.iterateOrder == 0 ? b : a;
  if (other.outer_blocks > 1) Grow(repeated, repeated.outer_blocks, k_blocks, 1, spare);
  tiling.stepM = static_cast<int32_t>(a.step);
  tiling.stepN = static_cast<int32_t>(b.step);
  tiling.stepKa = static_cast<int32_t>(a.step_k);
  tiling.stepKb = static_cast<int32_t>(b.step_k);
  tiling.depthA1 = static_cast<int32_t>(a.Depth());
  tiling.depthB1 = static_cast<int32_t>(b.Depth());
  tiling.shareL1Size = static_cast<int32_t>(a.Bytes() + b.Bytes());
  return true;
}

}  // namespace mm
}  // namespace pemsim
