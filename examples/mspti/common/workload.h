// What the samples observe: a device with a stream, and an addition on it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_add.h"

// AscendCL, aclnn, HCCL and MSPTI all return 0 for success.
#define MUST(call) sample::Must(call, #call)

namespace sample {

inline void Must(int status, const char* call) {
  if (status == 0) return;
  std::fprintf(stderr, "%s gave %d\n", call, status);
  std::exit(EXIT_FAILURE);
}

class Device {
 public:
  explicit Device(int32_t number = 0) : number_(number) {
    MUST(aclrtSetDevice(number));
    MUST(aclrtCreateStream(&stream_));
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    MUST(aclrtDestroyStream(stream_));
    MUST(aclrtResetDevice(number_));
  }

  aclrtStream stream() const { return stream_; }

 private:
  int32_t number_;
  aclrtStream stream_ = nullptr;
};

// Floats in device memory.
class Vector {
 public:
  Vector(int64_t count, float value) : count_(count) {
    const std::vector<float> values(count, value);
    MUST(aclrtMalloc(&address_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemcpy(address_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
    tensor_ = aclCreateTensor(&count_, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &count_, 1, address_);
  }
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;
  ~Vector() {
    aclDestroyTensor(tensor_);
    MUST(aclrtFree(address_));
  }

  void* address() const { return address_; }
  aclTensor* tensor() const { return tensor_; }
  size_t bytes() const { return count_ * sizeof(float); }

  // Ends the program unless every element has that value.
  void Expect(float value) const {
    std::vector<float> values(count_);
    MUST(aclrtMemcpy(values.data(), bytes(), address_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    MUST(values == std::vector<float>(count_, value) ? 0 : 1);
  }

 private:
  int64_t count_;
  void* address_ = nullptr;
  aclTensor* tensor_ = nullptr;
};

// z = x + 2 y. Making it allocates and fills three vectors, and destroying it frees them.
class Addition {
 public:
  void Run(aclrtStream stream) const {
    float factor = 2;
    aclScalar* alpha = aclCreateScalar(&factor, ACL_FLOAT);
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    MUST(aclnnAddGetWorkspaceSize(x_.tensor(), y_.tensor(), alpha, z_.tensor(), &workspace_size, &executor));
    // Contiguous tensors of one type need no workspace.
    MUST(aclnnAdd(nullptr, workspace_size, executor, stream));
    MUST(aclrtSynchronizeStream(stream));
    aclDestroyScalar(alpha);
    z_.Expect(7);
  }

 private:
  static constexpr int64_t kCount = 4096;

  Vector x_{kCount, 1};
  Vector y_{kCount, 3};
  Vector z_{kCount, 0};
};

}  // namespace sample
