// A kernel argument that lists tensors: the offset of their addresses, their shapes, then those addresses.
#pragma once

#include "tensor.h"

namespace AscendC {

template <class T>
class TensorDesc {
 public:
  // Where GetDesc is to put the shape.
  PEMSIM_INLINE void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
  PEMSIM_INLINE uint64_t GetDim() const { return dimensions_; }
  PEMSIM_INLINE uint64_t GetIndex() const { return index_; }
  PEMSIM_INLINE uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
  PEMSIM_INLINE T* GetDataPtr() const { return data_; }
  PEMSIM_INLINE GlobalTensor<T> GetDataObj() const {
    uint64_t size = 1;
    for (uint32_t i = 0; i < dimensions_; ++i) size *= shape_[i];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, size);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint32_t dimensions_ = 0;
  uint32_t index_ = 0;
  uint64_t* shape_ = nullptr;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): as documented.
  PEMSIM_INLINE ListTensorDesc(void* data, uint32_t length = UINT32_MAX, uint32_t shapeSize = UINT32_MAX) {
    Init(data, length, shapeSize);
  }
  PEMSIM_INLINE void Init(void* data, uint32_t /*length*/ = UINT32_MAX, uint32_t /*shapeSize*/ = UINT32_MAX) {
    words_ = static_cast<const uint64_t*>(data);
  }

  PEMSIM_INLINE uint32_t GetSize() const {
    uint32_t count = 0;
    for (const uint64_t* shape = words_ + 1; shape < words_ + words_[0] / sizeof(uint64_t);
         shape = After(shape))
      ++count;
    return count;
  }

  template <class T>
  PEMSIM_INLINE T* GetDataPtr(uint32_t index) const {
    const uint64_t address = words_[words_[0] / sizeof(uint64_t) + index];
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

  template <class T>
  PEMSIM_INLINE void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    const uint64_t* shape = words_ + 1;
    for (uint32_t i = 0; i < index; ++i) shape = After(shape);
    desc.dimensions_ = shape[0];
    desc.index_ = shape[0] >> 32;
    for (uint32_t i = 0; i < desc.dimensions_; ++i) desc.shape_[i] = shape[1 + i];
    desc.data_ = GetDataPtr<T>(index);
  }

 private:
  // A shape has room for at least one dimension.
  static PEMSIM_INLINE const uint64_t* After(const uint64_t* shape) {
    return shape + 1 + max(static_cast<uint32_t>(*shape), 1U);
  }

  const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
