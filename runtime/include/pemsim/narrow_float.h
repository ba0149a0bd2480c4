// A 16-bit float for host code that any compiler can build. Arithmetic is done in float.
#pragma once

#include <stdint.h>

namespace pemsim {

// `Format` converts between the bits and a float.
template <class Format>
struct NarrowFloat {
  uint16_t val = 0;

  NarrowFloat() = default;
  template <class Number, class = decltype(static_cast<float>(Number()))>
  // NOLINTNEXTLINE(google-explicit-constructor)
  NarrowFloat(Number number) : val(Format::Narrow(static_cast<float>(number))) {}
  operator float() const { return Format::Widen(val); }  // NOLINT(google-explicit-constructor)

  NarrowFloat& operator+=(float other) { return *this = *this + other; }
  NarrowFloat& operator-=(float other) { return *this = *this - other; }
  NarrowFloat& operator*=(float other) { return *this = *this * other; }
  NarrowFloat& operator/=(float other) { return *this = *this / other; }
};

}  // namespace pemsim
