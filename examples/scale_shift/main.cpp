// Calls the operator through aclnn, with each type and each tiling key:
//   pemsim op build examples/scale_shift -o out
//   pemsim cc examples/scale_shift/main.cpp -Iout/include -Lout/lib -lcust_opapi -Wl,-rpath,out/lib -o demo
//   pemsim run ./demo
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scale_shift.h"
#include "opdev/fp16_t.h"

static void Check(int status) {
  if (status != 0) std::exit(1);
}

template <class T>
struct Tensor {
  Tensor(const std::vector<T>& values, aclDataType type, const std::vector<int64_t>& shape) {
    const size_t bytes = values.size() * sizeof(T);
    Check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    Check(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    handle = aclCreateTensor(shape.data(), shape.size(), type, nullptr, 0, ACL_FORMAT_ND, shape.data(), shape.size(), data);
  }
  ~Tensor() {
    aclDestroyTensor(handle);
    aclrtFree(data);
  }

  void* data = nullptr;
  aclTensor* handle = nullptr;
};

// Returns the number of wrong elements. The values are small integers, so the result is exact.
template <class T>
static int Try(aclDataType type, int64_t rows, int64_t columns) {
  std::vector<T> x, y, z(rows * columns);
  for (size_t i = 0; i < z.size(); ++i) {
    x.push_back(i % 101);
    y.push_back(i % 37);
  }
  const Tensor<T> x_tensor(x, type, {rows, columns}), y_tensor(y, type, {rows, columns}), z_tensor(z, type, {rows, columns});
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  Check(aclnnScaleShiftGetWorkspaceSize(x_tensor.handle, y_tensor.handle, 3.0, z_tensor.handle, &workspace_size, &executor));
  Check(aclnnScaleShift(nullptr, workspace_size, executor, nullptr));
  Check(aclrtSynchronizeDevice());
  Check(aclrtMemcpy(z.data(), z.size() * sizeof(T), z_tensor.data, z.size() * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST));
  int wrong = 0;
  for (size_t i = 0; i < z.size(); ++i) wrong += z[i] != 3 * x[i] + y[i];
  return wrong;
}

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const int wrong = Try<op::fp16_t>(ACL_FLOAT16, 64, 1024) + Try<op::fp16_t>(ACL_FLOAT16, 67, 1001) +
                    Try<float>(ACL_FLOAT, 64, 1024) + Try<float>(ACL_FLOAT, 67, 1001);
  std::printf("%d elements are wrong\n", wrong);
  Check(aclFinalize());
  return wrong == 0 ? 0 : 1;
}
