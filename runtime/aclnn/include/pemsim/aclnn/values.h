// What lies behind aclnn's handles. Operators' own aclnn code calls the members with the vendor's names.
#pragma once

#include <complex>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "shape.h"
#include "status.h"

namespace op {

using DataType = ge::DataType;
using Format = ge::Format;
using Shape = gert::Shape;

constexpr uint64_t MAX_DIM_NUM = Shape::kMaxDimNum;

template <class T, size_t kInlineCount = 8>
using FVector = std::vector<T>;
using Strides = std::vector<int64_t>;
using ShapeVector = std::vector<int64_t>;

inline void ToContiguousStrides(const Shape& shape, Strides& strides) {
  strides.assign(shape.GetDimNum(), 1);
  for (size_t i = strides.size(); i-- > 1;) strides[i - 1] = strides[i] * shape[i];
}

// Whether the format is a tiled one, whose storage has another shape than its view.
bool IsPrivateFormat(Format format);

}  // namespace op

namespace pemsim::aclnn {

// Holds every value of every real type exactly.
using Number = long double;

// These throw Failure for a type that is not a real number. Storing rounds to the nearest float, and cuts
// towards zero for an integer.
Number LoadElement(ge::DataType type, const void* data, int64_t index);
void StoreElement(ge::DataType type, void* data, int64_t index, Number value);
std::string ConvertedElements(std::string_view bytes, int64_t count, ge::DataType from, ge::DataType to);
bool IsRealNumber(ge::DataType type);

template <class Numbers>
std::string Encoded(ge::DataType type, const Numbers& numbers) {
  std::string bytes(ge::GetSizeInBytes(std::end(numbers) - std::begin(numbers), type), '\0');
  int64_t index = 0;
  for (const auto number : numbers) StoreElement(type, bytes.data(), index++, number);
  return bytes;
}

// The memory behind a tensor and its views.
struct Storage {
  enum class Place : uint8_t { kCaller, kWorkspace, kHost };

  Place place = Place::kCaller;
  void* address = nullptr;  // In the workspace, this is set when the executor runs.
  uint64_t workspace_bytes = 0;
  std::string host_bytes;
};

// Device memory that holds these bytes for the rest of the process. Equal bytes share it.
void* DeviceConstant(const std::string& bytes);

template <class T>
class Array {
 public:
  Array(const T* values, uint64_t size) : values_(new T[size]), size_(size) {
    std::copy_n(values, size, values_.get());
  }

  const T& operator[](uint64_t index) const { return values_[index]; }
  T& operator[](uint64_t index) { return values_[index]; }
  uint64_t Size() const { return size_; }
  const T* GetData() const { return values_.get(); }
  const T* begin() const { return values_.get(); }
  const T* end() const { return values_.get() + size_; }

 private:
  std::unique_ptr<T[]> values_;
  uint64_t size_;
};

}  // namespace pemsim::aclnn

// Hand-written aclnn code changes the tensors that it holds as constant, so all of this is mutable.
struct aclTensor {
  using Storage = pemsim::aclnn::Storage;

  aclTensor(const op::Shape& shape, op::DataType element, op::Format format, Storage memory)
      : storage(std::make_shared<Storage>(std::move(memory))),
        type(element),
        storage_shape(shape),
        original_shape(shape),
        view_format(format),
        storage_format(format),
        original_format(format) {
    SetViewShape(shape);
  }

  const op::Shape& GetViewShape() const { return view_shape; }
  const op::Shape& GetStorageShape() const { return storage_shape; }
  const op::Shape& GetOriginalShape() const { return original_shape; }
  const op::Strides& GetViewStrides() const { return strides; }
  int64_t GetViewOffset() const { return offset; }
  // A storage here starts at its address, and only a view has an offset.
  int64_t GetStorageOffset() const { return 0; }
  op::Format GetViewFormat() const { return view_format; }
  op::Format GetStorageFormat() const { return storage_format; }
  op::Format GetOriginalFormat() const { return original_format; }
  op::DataType GetDataType() const { return type; }
  int64_t Numel() const { return view_shape.GetShapeSize(); }
  int64_t Size() const { return Numel(); }
  bool IsEmpty() const { return Numel() == 0; }
  bool IsFromWorkspace() const { return storage->place == Storage::Place::kWorkspace; }
  void* GetStorageAddr() const { return storage->address; }
  // Of the first element: on the host for a host tensor, and otherwise on the device.
  void* GetData() const;

  // Also makes the strides contiguous.
  void SetViewShape(const op::Shape& shape) const { op::ToContiguousStrides(view_shape = shape, strides); }
  void SetStorageShape(const op::Shape& shape) const { storage_shape = shape; }
  void SetOriginalShape(const op::Shape& shape) const { original_shape = shape; }
  void SetViewStrides(const op::Strides& values) const { strides = values; }
  void SetViewOffset(int64_t elements) const { offset = elements; }
  void SetViewFormat(op::Format format) const { view_format = format; }
  void SetStorageFormat(op::Format format) const { storage_format = format; }
  void SetOriginalFormat(op::Format format) const { original_format = format; }
  void SetDataType(op::DataType element) const { type = element; }
  // Outside the workspace, a tensor lies where SetStorageAddr says.
  void SetFromWorkspace(bool is_from_workspace) const {
    if (storage->place == Storage::Place::kHost) return;
    storage->place = is_from_workspace ? Storage::Place::kWorkspace : Storage::Place::kCaller;
  }
  // Of a host tensor.
  template <class T>
  void SetData(int64_t index, T value, op::DataType element) const {
    pemsim::aclnn::StoreElement(element, GetData(), index, value);
  }
  void SetStorageAddr(void* address) const { storage->address = address; }
  ge::AscendString ToString() const { return pemsim::aclnn::Bracketed(view_shape).c_str(); }

  // The rest is not part of the vendor's interface.
  void SetShapes(const op::Shape& shape) const { SetViewShape(storage_shape = original_shape = shape); }
  // The shape of the elements as they lie in memory, if the tensor is contiguous.
  const op::Shape& LaidOutShape() const {
    return op::IsPrivateFormat(storage_format) ? storage_shape : view_shape;
  }
  int64_t Bytes() const { return ge::GetSizeInBytes(LaidOutShape().GetShapeSize(), type); }
  bool IsContiguous() const;
  void* DeviceAddress() const;
  // The elements in row-major order. These wait for all queued work.
  std::string Read() const;
  void Write(std::string_view bytes) const;

  std::shared_ptr<Storage> storage;
  mutable op::DataType type;
  mutable op::Shape view_shape, storage_shape, original_shape;
  mutable op::Strides strides;
  mutable int64_t offset = 0;
  mutable op::Format view_format, storage_format, original_format;
};

struct aclScalar {
  aclScalar(const void* value, op::DataType element)
      : type(element), bytes(static_cast<const char*>(value), ge::GetSizeInBytes(1, element)) {}

  op::DataType GetDataType() const { return type; }
  const void* GetData() const { return bytes.data(); }
  uint64_t Size() const { return bytes.size(); }
  ge::AscendString ToString() const { return std::to_string(ToDouble()).c_str(); }

  template <class T>
  T To() const {
    return static_cast<T>(pemsim::aclnn::LoadElement(type, bytes.data(), 0));
  }
  template <class T>
  bool CheckOverflows() const {
    const auto value = To<pemsim::aclnn::Number>();
    if constexpr (std::is_arithmetic_v<T>)
      return value < std::numeric_limits<T>::lowest() || value > std::numeric_limits<T>::max();
    return false;
  }
  float ToFloat() const { return To<float>(); }
  double ToDouble() const { return To<double>(); }
  bool ToBool() const { return To<bool>(); }
  int8_t ToInt8() const { return To<int8_t>(); }
  int16_t ToInt16() const { return To<int16_t>(); }
  int32_t ToInt32() const { return To<int32_t>(); }
  int64_t ToInt64() const { return To<int64_t>(); }
  uint8_t ToUint8() const { return To<uint8_t>(); }
  uint16_t ToUint16() const { return To<uint16_t>(); }
  uint32_t ToUint32() const { return To<uint32_t>(); }
  uint64_t ToUint64() const { return To<uint64_t>(); }
  op::fp16_t ToFp16() const { return ToFloat(); }
  op::bfloat16 ToBf16() const { return ToFloat(); }

  op::DataType type;
  std::string bytes;
};

struct aclIntArray : pemsim::aclnn::Array<int64_t> {
  using Array::Array;
  ge::AscendString ToString() const { return pemsim::aclnn::Bracketed(*this).c_str(); }
};
struct aclFloatArray : pemsim::aclnn::Array<float> {
  using Array::Array;
};
struct aclBoolArray : pemsim::aclnn::Array<bool> {
  using Array::Array;
};
struct aclTensorList : pemsim::aclnn::Array<aclTensor*> {
  aclTensorList(const aclTensor* const* values, uint64_t size)
      : Array(const_cast<aclTensor* const*>(values), size) {}

  // A constant list has constant members.
  const aclTensor* operator[](uint64_t index) const { return Array::operator[](index); }
  aclTensor*& operator[](uint64_t index) { return Array::operator[](index); }
};
struct aclScalarList : pemsim::aclnn::Array<const aclScalar*> {
  using Array::Array;
};
