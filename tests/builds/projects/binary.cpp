// Loads a kernel from a file, and launches it with a list of arguments and then with a block of them.
#include <cstdio>

#include "acl/acl.h"
#include "acl/acl_prof.h"

int main(int, char** argv) {
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclprofInit(".", 1);
  aclrtBinHandle binary = nullptr;
  aclrtFuncHandle kernel = nullptr;
  if (aclrtBinaryLoadFromFile(argv[1], nullptr, &binary) != 0 || aclrtBinaryGetFunction(binary, "bump", &kernel) != 0) return 1;
  struct {
    void* sum;
    int amount;
  } arguments = {nullptr, 40};
  aclrtMalloc(&arguments.sum, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(arguments.sum, 64, 0, 64);
  aclrtArgsHandle list = nullptr;
  aclrtParamHandle parameter = nullptr;
  aclrtKernelArgsInit(kernel, &list);
  aclrtKernelArgsAppend(list, &arguments.sum, sizeof(void*), &parameter);
  aclrtKernelArgsAppend(list, &arguments.amount, sizeof(int), &parameter);
  aclrtKernelArgsFinalize(list);
  aclrtLaunchKernelWithConfig(kernel, 1, nullptr, nullptr, list, nullptr);
  arguments.amount = 2;
  void* block = nullptr;
  aclrtMalloc(&block, sizeof arguments, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(block, sizeof arguments, &arguments, sizeof arguments, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtLaunchKernel(kernel, 1, block, sizeof arguments, nullptr);
  aclrtSynchronizeDevice();
  aclrtMemcpy(&arguments.amount, sizeof(int), arguments.sum, sizeof(int), ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("sum %d\n", arguments.amount);
}
