// Host tiling for the Matmul object and the high-level library. Compiles as C++11.
#pragma once

// Programs count on it being included.
#include <iostream>

#include "../pemsim/library/host_tiling.h"
#include "../pemsim/matmul/host_tiling.h"
#include "platform/platform_ascendc.h"

#ifdef __PEMSIM_OPERATOR_HOST__
#include "opdev/fp16_t.h"
using half = op::fp16_t;

namespace AscendC {
constexpr uint32_t ONE_BLK_SIZE = 32;
constexpr uint32_t BLOCK_CUBE = 16;
}  // namespace AscendC
#endif
