// Undocumented names that the vendor's operator libraries use, with the meaning that those uses show.
#pragma once

#include "copy.h"
#include "cube.h"
#include "cube_intrinsics.h"
#include "load_3d.h"

// These act only in the vendor's debug builds.
#define KERNEL_LOG(...)
#define ASSERT_MSG(...)

// Copies part of a tiling to the stack.
PEMSIM_INLINE void copy_data_align64(uint8_t* dst, const uint8_t* src, size_t bytes) {
  __builtin_memcpy(dst, src, bytes);
}

namespace AscendC {

template <class T>
PEMSIM_INLINE uint64_t GetScalarBitcodeValue(T value) {
  return pemsim::BitsOf(value);
}

constexpr uint32_t F32_INF = 0x7F800000, F32_NEG_INF = 0xFF800000, F32_NAN = 0x7FC00000;
constexpr int32_t HALF_FACTOR = 2;
constexpr int32_t AIC_TYPE = AIC, AIV_TYPE = AIV;

PEMSIM_INLINE void SetNdParaImpl(uint64_t config) { set_nd_para(config); }
PEMSIM_INLINE void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t* padList) {
  SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT);
}

// The strides are the destination's between repeats, and the source's between blocks and between repeats.
template <class T, class... Strides>
PEMSIM_INLINE void BlockReduceSumIntrinsicsImpl(T* dst, const T* src, uint8_t repeats, Strides... strides) {
  vcgadd(dst, src, repeats, strides...);
}
template <class T, class... Strides>
PEMSIM_INLINE void BlockReduceMaxIntrinsicsImpl(T* dst, const T* src, uint8_t repeats, Strides... strides) {
  vcgmax(dst, src, repeats, strides...);
}

// Kernels name these in using-declarations, and do not call them.
void InitDump();
void ReduceLastND();

// Other chips have these types, which portable libraries name.
struct fp8_e8m0_t;
struct fp8_e4m3fn_t;
struct fp8_e5m2_t;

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
