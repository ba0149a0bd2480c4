// The tiling structs that kernels read. Compiles as C++11.
#pragma once

#include "../pemsim/library/tiling_structs.h"
#include "../pemsim/matmul/cube_tiling.h"

using AscendC::tiling::TCubeTiling;

namespace AscendC {
using tiling::TCubeTiling;
}
