// The helpers that op_host and op_kernel code share.
#pragma once

#include <stdint.h>

namespace Ops::Base {

// A divisor of 0 leaves the value as it is.
template <class T>
constexpr T FloorDiv(T x, T y) {
  return y == 0 ? x : x / y;
}

template <class T>
constexpr T CeilDiv(T x, T y) {
  return y == 0 ? x : x / y + (x % y != 0 && (x > 0) == (y > 0));
}

template <class T>
constexpr T FloorAlign(T x, T alignment) {
  return alignment == 0 ? 0 : x / alignment * alignment;
}

template <class T>
constexpr T CeilAlign(T x, T alignment) {
  return CeilDiv(x, alignment) * alignment;
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
