// The C calls that make, read and destroy aclnn's arguments.
#include <fmt/core.h>

#include <mutex>
#include <set>
#include <span>

#include "pemsim/aclnn/values.h"

using pemsim::aclnn::Attempt;
using pemsim::aclnn::Failure;
using pemsim::aclnn::NotNull;

namespace {

// Programs often destroy both a list and its members, so each handle is freed only while it is here.
struct LiveHandles {
  std::mutex mutex;
  std::set<const void*> handles;
};

LiveHandles& Live() {
  static auto& live = *new LiveHandles;
  return live;
}

template <class Make>
auto Create(const char* function, const Make& make) {
  decltype(make()) object = nullptr;
  if (Attempt(function, [&] { object = make(); }) != ACLNN_SUCCESS) return object;
  const std::lock_guard lock(Live().mutex);
  Live().handles.insert(object);
  return object;
}

template <class T>
aclnnStatus Destroy(const T* object) {
  {
    const std::lock_guard lock(Live().mutex);
    if (Live().handles.erase(object) == 0) return ACLNN_SUCCESS;
  }
  if constexpr (std::is_same_v<T, aclTensorList> || std::is_same_v<T, aclScalarList>) {
    for (const auto* member : *object) Destroy(member);
  }
  delete object;
  return ACLNN_SUCCESS;
}

template <class List, class T>
List* CreateList(const char* function, const T* values, uint64_t size) {
  return Create(function, [&] { return new List(size == 0 ? values : &NotNull(values, "value"), size); });
}

void RequireElementType(aclDataType type) {
  if (pemsim::ElementTypeOf(static_cast<ge::DataType>(type)).bits == 0)
    throw Failure(ACLNN_ERR_PARAM_INVALID, fmt::format("{} is no element type", static_cast<int>(type)));
}

op::Shape CheckedShape(const char* name, const int64_t* dims, uint64_t count) {
  if (count == 0) return {};
  if (count > op::MAX_DIM_NUM)
    throw Failure(ACLNN_ERR_PARAM_INVALID, fmt::format("{} has {} dimensions", name, count));
  const op::Shape shape = pemsim::aclnn::ShapeOf(std::span(&NotNull(dims, name), count));
  if (std::ranges::min(shape) < 0 || shape.GetShapeSize() < 0)
    throw Failure(ACLNN_ERR_PARAM_INVALID, fmt::format("{} is {}", name, pemsim::aclnn::Bracketed(shape)));
  return shape;
}

aclTensor MakeTensor(const op::Shape& view, aclDataType type, const int64_t* stride, int64_t offset,
                     aclFormat format, const op::Shape& storage, void* data) {
  RequireElementType(type);
  aclTensor tensor(view, static_cast<ge::DataType>(type),
                   format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_ND : static_cast<ge::Format>(format),
                   {.address = data});
  if (!storage.IsScalar()) tensor.SetStorageShape(storage);
  if (stride != nullptr) tensor.strides.assign(stride, stride + view.GetDimNum());
  if (offset < 0 || std::ranges::any_of(tensor.strides, [](int64_t step) { return step < 0; }))
    throw Failure(ACLNN_ERR_PARAM_INVALID, "a stride or the offset is negative");
  tensor.SetViewOffset(offset);
  return tensor;
}

template <class Read>
aclnnStatus GetNumbers(const char* function, const aclTensor* tensor, Read read, int64_t** values,
                       uint64_t* count) {
  return Attempt(function, [&] {
    const auto& numbers = std::invoke(read, NotNull(tensor, "tensor"));
    NotNull(count, "the count's address") = std::ranges::size(numbers);
    std::ranges::copy(numbers, NotNull(values, "the result's address") = new int64_t[*count]);
  });
}

template <class Object, class Read, class Value>
aclnnStatus Get(const char* function, const Object* object, Read read, Value* value) {
  return Attempt(function, [&] {
    NotNull(value, "the result's address") =
        static_cast<Value>(std::invoke(read, NotNull(object, "the handle")));
  });
}

}  // namespace

aclnnStatus aclnnInit(const char* /*configPath*/) { return ACLNN_SUCCESS; }
aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return Create(__func__, [&] {
    return new aclTensor(MakeTensor(
        CheckedShape("viewDims", viewDims, viewDimsNum), dataType, stride, offset, format,
        CheckedShape("storageDims", storageDims, storageDims == nullptr ? 0 : storageDimsNum), tensorData));
  });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset, aclFormat format,
                          const int64_t* storageDims, uint64_t storageDimsNum, void* tensorDataAddr) {
  return Attempt(__func__, [&] {
    NotNull(tensor, "tensor") =
        MakeTensor(CheckedShape("viewDims", viewDims, viewDimsNum), dataType, stride, offset, format,
                   CheckedShape("storageDims", storageDims, storageDims == nullptr ? 0 : storageDimsNum),
                   tensorDataAddr);
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return Create(__func__, [&] {
    RequireElementType(dataType);
    return new aclScalar(&NotNull(static_cast<char*>(value), "value"), static_cast<ge::DataType>(dataType));
  });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return CreateList<aclIntArray>(__func__, value, size);
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return CreateList<aclFloatArray>(__func__, value, size);
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return CreateList<aclBoolArray>(__func__, value, size);
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return CreateList<aclTensorList>(__func__, value, size);
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return CreateList<aclScalarList>(__func__, value, size);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return Destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return Destroy(array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) { return Destroy(array); }
aclnnStatus aclDestroyScalarList(const aclScalarList* array) { return Destroy(array); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return GetNumbers(__func__, tensor, &aclTensor::GetViewShape, viewDims, viewDimsNum);
}

aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
  return GetNumbers(__func__, tensor, &aclTensor::GetStorageShape, storageDims, storageDimsNum);
}

aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
  return GetNumbers(__func__, tensor, &aclTensor::GetViewStrides, stridesValue, stridesNum);
}

aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return Get(__func__, tensor, &aclTensor::GetViewOffset, offset);
}

aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return Get(__func__, tensor, &aclTensor::GetViewFormat, format);
}

aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return Get(__func__, tensor, &aclTensor::GetDataType, dataType);
}

aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return Get(__func__, tensor, &aclTensor::GetStorageAddr, addr);
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return Get(__func__, array, &aclIntArray::Size, size);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return Get(__func__, array, &aclFloatArray::Size, size);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return Get(__func__, array, &aclBoolArray::Size, size);
}

aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
  return Get(__func__, tensorList, &aclTensorList::Size, size);
}

aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
  return Get(__func__, scalarList, &aclScalarList::Size, size);
}

aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return Attempt(__func__, [&] { NotNull(tensor, "tensor").SetStorageAddr(addr); });
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* /*executor*/, size_t /*irIndex*/, size_t relativeIndex,
                                    aclTensorList* tensors, void* addr) {
  return Attempt(__func__, [&] {
    if (relativeIndex >= NotNull(tensors, "tensors").Size())
      throw Failure(ACLNN_ERR_PARAM_INVALID, fmt::format("the list has no tensor {}", relativeIndex));
    (*tensors)[relativeIndex]->SetStorageAddr(addr);
  });
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* /*executor*/, size_t /*index*/, aclTensor* tensor, void* addr) {
  return aclSetRawTensorAddr(tensor, addr);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* /*executor*/, size_t /*index*/, aclTensor* tensor,
                                  void* addr) {
  return aclSetRawTensorAddr(tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* /*executor*/, size_t /*index*/, aclTensor* tensor,
                                   void* addr) {
  return aclSetRawTensorAddr(tensor, addr);
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList* tensors, void* addr) {
  return aclSetDynamicTensorAddr(executor, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList* tensors, void* addr) {
  return aclSetDynamicTensorAddr(executor, irIndex, relativeIndex, tensors, addr);
}
