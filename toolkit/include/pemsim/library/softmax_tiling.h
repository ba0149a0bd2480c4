// The softmax tiling, which kernels can compute as well as hosts.
#pragma once

#include "scratch_sizes.h"
#include "tiling_structs.h"

#if __cplusplus >= 201402L
#define PEMSIM_CONSTEXPR14 constexpr
#else
#define PEMSIM_CONSTEXPR14 inline
#endif

namespace pemsim {
namespace library {

// How many of `total` rows a call works on at once in that much space, which must hold at least one.
PEMSIM_CONSTEXPR14 uint32_t RowsThatFit(Need need, uint32_t total, uint32_t pitch, uint32_t bytes) {
  const uint32_t wanted = Least(total, kMostRows);
  if (need.Bytes(wanted, pitch) <= bytes) return wanted;
  const uint32_t rows = bytes / (need.tiles * pitch * 4 + need.per_row * 32);
  if (rows >= 8) return rows & ~(rows >= 16 ? 15U : 7U);
  if (bytes < need.Bytes(2, pitch)) return 1;
  return (bytes - need.per_row * kRepeatBytes) / (need.tiles * pitch * 4);
}

template <class Tiling>
PEMSIM_CONSTEXPR14 Tiling SoftmaxTilingOf(Need need, uint32_t m, uint32_t k, uint32_t stat_size,
                                          uint32_t bytes) {
  Tiling tiling;
  if (m == 0 || k == 0 || stat_size == 0) return tiling;
  tiling.srcM = tiling.outMaxM = m;
  tiling.srcK = tiling.splitK = k;
  tiling.outMaxK = tiling.reduceK = 32 / stat_size;
  tiling.splitM = tiling.reduceM = RowsThatFit(need, m, k, bytes);
  tiling.rangeM = m / tiling.splitM;
  tiling.tailM = m % tiling.splitM;
  tiling.srcSize = m * k;
  tiling.outMaxSize = m * tiling.outMaxK;
  tiling.splitSize = tiling.splitM * k;
  tiling.reduceSize = tiling.splitM * tiling.reduceK;
  tiling.tailSplitSize = tiling.tailM * k;
  tiling.tailReduceSize = tiling.tailM * tiling.reduceK;
  return tiling;
}

}  // namespace library
}  // namespace pemsim
