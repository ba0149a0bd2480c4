// Shapes and user tags. They are kept beside the tensors, by address, so that a kernel that sets none pays
// nothing.
#pragma once

#include "common.h"
#include "shape_info.h"

namespace pemsim {

// Remembers the latest kCapacity keys.
template <class Value>
class Annotations {
 public:
  PEMSIM_INLINE void Set(uint64_t key, const Value& value) {
    uint32_t index = Find(key);
    if (index == kCapacity) index = added_++ % kCapacity;
    keys_[index] = key;
    values_[index] = value;
  }

  PEMSIM_INLINE Value Get(uint64_t key) const {
    const uint32_t index = Find(key);
    return index == kCapacity ? Value() : values_[index];
  }

 private:
  static constexpr uint32_t kCapacity = 32;

  PEMSIM_INLINE uint32_t Find(uint64_t key) const {
    for (uint32_t i = 0; i < added_ && i < kCapacity; ++i) {
      if (keys_[i] == key) return i;
    }
    return kCapacity;
  }

  uint32_t added_ = 0;
  uint64_t keys_[kCapacity] = {};
  Value values_[kCapacity] = {};
};

template <class Value>
inline Annotations<Value> annotations;

}  // namespace pemsim
