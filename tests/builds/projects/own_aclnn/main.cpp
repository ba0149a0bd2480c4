#include <cstdio>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

extern "C" aclnnStatus aclnnDoubledGetWorkspaceSize(const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                                    aclOpExecutor** result);
extern "C" aclnnStatus aclnnScaleShift(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                       aclrtStream stream);

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  float values[12] = {1, 2, 3};
  const int64_t in_shape[] = {3};
  const int64_t out_shape[] = {2, 6};
  void* in = nullptr;
  void* out = nullptr;
  aclrtMalloc(&in, sizeof values);
  aclrtMalloc(&out, sizeof values);
  aclrtMemcpy(in, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  const aclTensor* x = aclCreateTensor(in_shape, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, in_shape, 1, in);
  aclTensor* y = aclCreateTensor(out_shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, out_shape, 2, out);

  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnDoubledGetWorkspaceSize(x, y, &bytes, &executor) != 0) return 1;
  void* workspace = nullptr;
  aclrtMalloc(&workspace, bytes);
  // The second half of every call is the same.
  aclnnScaleShift(workspace, bytes, executor, nullptr);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, sizeof values, out, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  for (const float value : values) std::printf("%g ", value);
  return 0;
}
