// Calls the operator of operators/ with a tensor list, a scalar and an array. Compiles as C++11.
#include <cstdio>

#include "acl/acl.h"
#include "aclnn_accumulate.h"

int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  float values[] = {1, 2, 30, 40, 5000, 6000};
  float* device = nullptr;
  aclrtMalloc(reinterpret_cast<void**>(&device), sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
  const int64_t length = 2;
  const int64_t weights[] = {3, 2};
  aclTensor* tensors[3];
  for (int i = 0; i < 3; ++i)
    tensors[i] = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, device + 2 * i);
  float bias = 0.5;
  uint64_t bytes = 0;
  aclOpExecutor* executor = nullptr;
  if (aclnnAccumulateGetWorkspaceSize(aclCreateTensorList(tensors, 2), aclCreateScalar(&bias, ACL_FLOAT), tensors[2],
                                      aclCreateIntArray(weights, 2), &bytes, &executor) != 0)
    return 1;
  void* workspace = nullptr;
  if (bytes > 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclnnAccumulate(workspace, bytes, executor, nullptr);
  aclrtSynchronizeDevice();
  aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%g %g\n", values[4], values[5]);
}
