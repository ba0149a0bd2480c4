#include <cinttypes>

#include "tikicpulib.h"
#include "tiling.h"

extern "C" __global__ __aicore__ void fill(GM_ADDR out, Count count, float scale, GM_ADDR workspace, Tiling tiling);

int main() {
  auto* out = static_cast<uint8_t*>(AscendC::GmAlloc(128));
  auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(17 << 20));
  const Tiling tiling = {100, 7};
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(fill, 1, out + 64, -2, 0.5F, workspace, tiling);
  const auto* words = reinterpret_cast<int64_t*>(out + 64);
  printf("value %" PRId64 ", user workspace at %" PRId64 "\n", words[0], words[1]);
  AscendC::GmFree(out);
  AscendC::GmFree(workspace);
}
