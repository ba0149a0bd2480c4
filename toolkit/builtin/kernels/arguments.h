// What the host passes to the built-in kernels.
#pragma once

#include <stdint.h>

namespace pemsim::builtin {

// How a row or a matrix of the result, by its number, is found in each input. Strides are in elements.
struct Batch {
  static constexpr int kMostAxes = 8;

  int64_t axes = 0;  // The one that changes fastest comes first.
  int64_t sizes[kMostAxes] = {};
  int64_t strides[2][kMostAxes] = {};
  int64_t count = 1;

  constexpr int64_t OffsetOf(int input, int64_t number) const {
    int64_t offset = 0;
    for (int64_t axis = 0; axis < axes; number /= sizes[axis++])
      offset += number % sizes[axis] * strides[input][axis];
    return offset;
  }
};

struct Operands {
  void* inputs[2] = {};
  void* output = nullptr;
  Batch batch;
};

struct AddArguments {
  static constexpr int64_t kLargestTile = 4096;

  Operands operands;
  int64_t row = 1;  // In elements, as is the tile.
  int64_t tile = kLargestTile;
  bool repeats[2] = {};  // Whether an input has one value for a whole row.
  float alpha = 1;
  int32_t whole_alpha = 1;
};

struct MatmulArguments {
  static constexpr int32_t kTileRows = 128;
  static constexpr int32_t kTileColumns = 256;

  Operands operands;
  int32_t m = 0;
  int32_t n = 0;
  int32_t k = 0;
  bool is_transposed[2] = {};
  bool uses_hf32 = false;
};

}  // namespace pemsim::builtin
