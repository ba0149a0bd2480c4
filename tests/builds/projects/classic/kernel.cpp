#include "kernel_operator.h"
#include "tiling.h"

// Writes a value that needs every argument, and where the user's workspace starts within the whole.
extern "C" __global__ __aicore__ void fill(GM_ADDR out, Count count, float scale, GM_ADDR workspace, Tiling tiling) {
  auto* words = reinterpret_cast<__gm__ int64_t*>(out);
  words[0] = static_cast<int64_t>(scale * static_cast<float>(tiling.first + tiling.step * count)) + ADDEND;
  words[1] = workspace - GetSysWorkSpacePtr();
}
