#include <cinttypes>
#include <cstdio>

#include "acl/acl.h"
#include "aclrtlaunch_fill.h"
#include "tiling.h"

int main() {
  aclrtSetDevice(0);
  int64_t words[2] = {};
  void* out = nullptr;
  void* workspace = nullptr;
  aclrtMalloc(&out, sizeof words, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  Tiling tiling = {100, 7};
  const uint32_t status = ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, out, -2, 0.5, workspace, &tiling);
  aclrtSynchronizeDevice();
  aclrtMemcpy(words, sizeof words, out, sizeof words, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("value %" PRId64 ", user workspace at %" PRId64 "\n", words[0], words[1]);
  return static_cast<int>(status);
}
