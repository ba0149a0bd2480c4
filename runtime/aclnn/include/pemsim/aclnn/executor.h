// The plan that the first half of an aclnn call makes, and the second half runs.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "values.h"

namespace pemsim::aclnn {

template <class T>
constexpr ge::DataType DataTypeOf() {
  if (std::is_same_v<T, bool>) return ge::DT_BOOL;
  if (std::is_same_v<T, op::fp16_t>) return ge::DT_FLOAT16;
  if (std::is_same_v<T, op::bfloat16>) return ge::DT_BF16;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? ge::DT_FLOAT : ge::DT_DOUBLE;
  constexpr ge::DataType kSigned[] = {ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64};
  constexpr ge::DataType kUnsigned[] = {ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64};
  return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
}

}  // namespace pemsim::aclnn

// What it allocates lives as long as its plan. Tensors lie in the caller's workspace.
struct aclOpExecutor {
  using Step = std::function<void(aclrtStream)>;

  aclTensor* AllocTensor(const op::Shape& shape, op::DataType type, op::Format format = ge::FORMAT_ND);
  aclTensor* AllocTensor(const op::Shape& storageShape, const op::Shape& originShape, op::DataType type,
                         op::Format storageFormat, op::Format originFormat);
  aclTensor* AllocTensor(op::DataType type, op::Format storageFormat, op::Format originFormat) {
    return AllocTensor({}, {}, type, storageFormat, originFormat);
  }
  aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType type, op::Format format = ge::FORMAT_ND);
  template <class T>
  aclTensor* AllocHostTensor(const T* values, uint64_t size, op::DataType type) {
    aclTensor* tensor = AllocHostTensor({static_cast<int64_t>(size)}, type);
    tensor->storage->host_bytes = pemsim::aclnn::Encoded(type, pemsim::aclnn::Array<T>(values, size));
    return tensor;
  }

  aclIntArray* AllocIntArray(const int64_t* values, uint64_t size) { return New<aclIntArray>(values, size); }
  aclFloatArray* AllocFloatArray(const float* values, uint64_t size) {
    return New<aclFloatArray>(values, size);
  }
  aclBoolArray* AllocBoolArray(const bool* values, uint64_t size) { return New<aclBoolArray>(values, size); }
  aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t size) {
    return New<aclTensorList>(tensors, size);
  }
  aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t size) {
    return New<aclScalarList>(scalars, size);
  }
  aclScalar* AllocScalar(const void* data, op::DataType type) { return New<aclScalar>(data, type); }
  template <class T>
  aclScalar* AllocScalar(T value) {
    return AllocScalar(&value, pemsim::aclnn::DataTypeOf<T>());
  }

  template <class T>
  const aclTensor* ConvertToTensor(const T* values, uint64_t size, op::DataType type) {
    return AllocHostTensor(values, size, type);
  }
  template <class T>
  const aclTensor* ConvertToTensor(const pemsim::aclnn::Array<T>* array, op::DataType type) {
    return array == nullptr ? nullptr : AllocHostTensor(array->GetData(), array->Size(), type);
  }
  const aclTensor* ConvertToTensor(const aclScalar* scalar, op::DataType type);
  const aclTensor* ConvertToTensor(const aclScalarList* scalars, op::DataType type);

  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
  aclTensor* CreateView(const aclTensor* tensor, const op::Shape& viewShape, const op::Shape& storageShape,
                        const op::Strides& strides, int64_t offset);

  uint64_t GetWorkspaceSize() const;
  // No plan is ever cached.
  void AbandonCache(bool /*disableRepeat*/ = false) {}

  // The rest is not part of the vendor's interface.
  template <class T, class... Arguments>
  T* New(Arguments&&... arguments) {
    const auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    owned.push_back(object);
    return object.get();
  }

  // A copy for a step to keep, since the caller may destroy the tensor. Makes room for it in the workspace.
  aclTensor Use(const aclTensor& tensor);
  // Throws Failure.
  void Run(void* workspace, uint64_t workspace_bytes, aclrtStream stream);
  // Frees the plan. The executor itself stays, since callers may still destroy one that has run.
  void Discard() { *this = {.discarded = true}; }

  std::vector<Step> steps;
  std::vector<std::shared_ptr<pemsim::aclnn::Storage>> temporaries;
  std::vector<std::shared_ptr<void>> owned;
  bool repeatable = false;
  bool discarded = false;
};

class UniqueExecutor {
 public:
  aclOpExecutor* get() const { return executor_.get(); }
  aclOpExecutor* operator->() const { return get(); }
  void ReleaseTo(aclOpExecutor** executor) { *executor = executor_.release(); }

 private:
  std::unique_ptr<aclOpExecutor> executor_ = std::make_unique<aclOpExecutor>();
};

#define CREATE_EXECUTOR() UniqueExecutor()

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream);
