#pragma once

#include <cstdint>

using Count = int16_t;

struct Tiling {
  int64_t first;
  int64_t step;
};
