// Undocumented names that the vendor's operator libraries use, with the meaning that those uses show.
#pragma once

#include "copy.h"
#include "cube.h"
#include "intrinsics.h"
#include "load_3d.h"

// These act only in the vendor's debug builds.
#define KERNEL_LOG(...)
#define ASSERT_MSG(...)

// Copies part of a tiling to the stack.
PEMSIM_INLINE void copy_data_align64(uint8_t* dst, const uint8_t* src, size_t bytes) {
  __builtin_memcpy(dst, src, bytes);
}

namespace AscendC {

template <class Address>
PEMSIM_INLINE void OOMCheckAddrRange(Address /*address*/, uint64_t /*bytes*/) {}

template <class T>
PEMSIM_INLINE uint64_t GetScalarBitcodeValue(T value) {
  return pemsim::BitsOf(value);
}

struct TrueType {
  static constexpr bool value = true;
};
struct FalseType {
  static constexpr bool value = false;
};

template <class... Arguments>
PEMSIM_INLINE void MmadImpl(const Arguments&... arguments) {
  Mmad(arguments...);
}

template <class... Arguments>
PEMSIM_INLINE void LoadDataImpl(const Arguments&... arguments) {
  LoadData(arguments...);
}

template <class T>
PEMSIM_INLINE void TransDataTo5HDImpl(T* dstList[16], T* srcList[16], const TransDataTo5HDParams& params) {
  uint64_t to[16], from[16];
  for (int i = 0; i < 16; ++i) {
    to[i] = pemsim::Raw(dstList[i]);
    from[i] = pemsim::Raw(srcList[i]);
  }
  TransDataTo5HD<T>(to, from, params);
}

template <class T>
PEMSIM_INLINE void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
  DataCopy(pemsim::RawTensor<T>(dst), pemsim::RawGlobal<T>(src), params);
}

template <class T>
PEMSIM_INLINE void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params) {
  DataCopy(pemsim::RawGlobal<T>(dst), pemsim::RawTensor<T>(src), params);
}

template <class T, class Params = DataCopyExtParams, class Padding = DataCopyPadExtParams<T>>
PEMSIM_INLINE void DataCopyPadGm2UBImpl(T* dst, const T* src, const Params& params, const Padding& padding) {
  DataCopyPad(pemsim::RawTensor<T>(dst), pemsim::RawGlobal<T>(src), params, padding);
}

template <class T, class Params = DataCopyExtParams>
PEMSIM_INLINE void DataCopyPadUB2GMImpl(T* dst, const T* src, const Params& params) {
  DataCopyPad(pemsim::RawGlobal<T>(dst), pemsim::RawTensor<T>(src), params);
}

}  // namespace AscendC
