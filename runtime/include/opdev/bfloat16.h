// The host's bfloat16.
#pragma once

#include "pemsim/narrow_float.h"

namespace pemsim {

struct Bfloat16Format {
  // To nearest, ties to even. A NaN stays one.
  static uint16_t Narrow(float value) {
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return static_cast<uint16_t>(__builtin_isnan(value) ? (bits >> 16) | 0x40
                                                        : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  }
  static float Widen(uint16_t bits) {
    const uint32_t wide = static_cast<uint32_t>(bits) << 16;
    float value = 0;
    __builtin_memcpy(&value, &wide, sizeof value);
    return value;
  }
};

}  // namespace pemsim

namespace op {

using bfloat16 = pemsim::NarrowFloat<pemsim::Bfloat16Format>;

}  // namespace op
