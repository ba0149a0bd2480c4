// What memory holds where a card leaves it undefined.
#pragma once

#include <cstdint>

namespace pemsim {

// As any type it is a very large number: 60,224 as half, and 1.1e36 as float. NaN would pass a check that is
// written as `error > tolerance`.
inline constexpr uint64_t kPoison = 0x7B5A7B5A7B5A7B5A;

}  // namespace pemsim
