// The semantics of shifts, and of arithmetic that converts its result.
#pragma once

#include "isa/vector_elementwise.h"

namespace pemsim {

using ShortTypes = TypeList<int16_t, uint16_t>;
using SignedTypes = TypeList<int16_t, int32_t>;
using IntegerTypes = TypeList<int16_t, uint16_t, int32_t, uint32_t>;

template <class T>
T Rectified(T value) {
  return value <= 0 ? 0 : value;
}

// A lane is half as wide as the type that it is computed in. Shifting further changes nothing more.
template <class T>
T ShiftCount(T count) {
  return static_cast<T>(std::min<uint64_t>(count, sizeof(T) * 4));
}

template <class T>
T ShiftedRightRounding(T value, T count) {
  return count == 0 ? value : ((value >> (ShiftCount(count) - 1)) + 1) >> 1;
}

enum class Fusion : uint8_t { kAddRelu, kSubRelu, kMultiply };

// Two sources to a narrower destination, rounding to nearest even and saturating integers.
template <Fusion kFusion>
Semantics Narrowing();

Semantics ShiftLeft();
Semantics AddDequantizeRelu();
Semantics QuantizeShorts();

}  // namespace pemsim
