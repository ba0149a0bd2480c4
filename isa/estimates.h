// The vector unit's reciprocal and reciprocal square root, which are estimates with 8 bits of fraction.
//
// Ascend C's pages say only that they miss 1e-3. Looking up the middle of the operand's interval gives every
// value of those pages' examples.
#pragma once

#include <cmath>

namespace pemsim {

// Rounds to 8 bits of fraction, for a `value` from 1 to 2.
inline double WithEightBits(double value) { return std::round(value * 256) / 256; }

inline float ReciprocalEstimate(float x) {
  if (x == 0 || !std::isfinite(x)) return 1 / x;
  int exponent = 0;
  const double fraction = std::frexp(std::fabs(x), &exponent);
  const double middle = (std::floor(fraction * 512) + 0.5) / 512;
  return static_cast<float>(std::copysign(std::ldexp(WithEightBits(1 / middle), -exponent), x));
}

inline float ReciprocalRootEstimate(float x) {
  if (x <= 0 || !std::isfinite(x)) return 1 / std::sqrt(x);
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  double middle = (std::floor(fraction * 256) + 0.5) / 256;
  if (exponent % 2 != 0) {
    middle /= 2;
    ++exponent;
  }
  return static_cast<float>(std::ldexp(WithEightBits(1 / std::sqrt(middle)), -exponent / 2));
}

}  // namespace pemsim
