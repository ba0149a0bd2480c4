// The 64-bit word that holds a scale and an offset, and the arithmetic that uses it.
#pragma once

#include <algorithm>

#include "isa/numbers.h"

namespace pemsim {

class QuantizationWord {
 public:
  explicit QuantizationWord(uint64_t bits) : bits_(bits) {}

  // The chip keeps 10 bits of the scale's fraction. An integer may first be shifted down to 16 bits.
  template <class T>
  float Scaled(T value) const {
    if constexpr (std::is_integral_v<T>) {
      if (Field(36, 1) != 0) value = std::clamp<T>(value >> (Field(32, 4) + 1), INT16_MIN, INT16_MAX);
    }
    return static_cast<float>(value) * std::bit_cast<float>(static_cast<uint32_t>(bits_ & 0xFFFFE000));
  }

  // Saturates.
  static Half ToHalf(float scaled) { return static_cast<Half>(std::clamp(scaled, -65504.0F, 65504.0F)); }

  // Saturates to 9 bits, adds the offset, and saturates to a signed or unsigned byte.
  uint8_t ToByte(float scaled) const {
    const int whole =
        std::clamp<int>(RoundToInteger<int16_t>(scaled, Rounding::kNearestEven, int16_t{0}), -256, 255);
    const int shifted = whole + (Field(37, 9) ^ 256) - 256;
    return static_cast<uint8_t>(Field(46, 1) != 0 ? std::clamp(shifted, -128, 127)
                                                  : std::clamp(shifted, 0, 255));
  }

 private:
  int Field(int first, int width) const { return static_cast<int>((bits_ >> first) & ((1U << width) - 1)); }

  uint64_t bits_;
};

}  // namespace pemsim
