// The softmax tiling, which kernels can compute as well as hosts.
#pragma once

#include "scratch_sizes.h"
#include "tiling_structs.h"

namespace pemsim::library {

// How many of `total` rows a call works on at once in that much space, which must hold at least one.
constexpr uint32_t RowsThatFit(Need need, uint32_t total, uint32_t pitch, uint32_t bytes) {
  const uint32_t wanted = Least(total, kMostRows);
  if (need.Bytes(wanted, pitch) <= bytes) return wanted;
  const uint32_t rows = bytes / (need.tiles * pitch * 4 + need.per_row * 32);
  if (rows >= 8) return rows & ~(rows >= 16 ? 15U : 7U);
  if (bytes < need.Bytes(2, pitch)) return 1;
  return (bytes - need.per_row * kRepeatBytes) / (need.tiles * pitch * 4);
}

template <class Tiling>
constexpr Tiling SoftmaxTilingOf(Need need, uint32_t m, uint32_t k, uint32_t stat_size, uint32_t bytes) {
  if (m == 0 || k == 0 || stat_size == 0) return {};
  const uint32_t block = 32 / stat_size;
  const uint32_t split = RowsThatFit(need, m, k, bytes);
  const uint32_t tail = m % split;
  return {m,     k,     m * k,         m,         block, m * block, split,       k, split * k,
          split, block, split * block, m / split, tail,  tail * k,  tail * block};
}

}  // namespace pemsim::library
