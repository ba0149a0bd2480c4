// Host tiling for the Matmul object and the high-level library. Compiles as C++11.
#pragma once

#include "../pemsim/matmul/host_tiling.h"
#include "platform/platform_ascendc.h"
