// The element types, formats and status codes of host-side operator code. Compiles as C++11.
#pragma once

#include <stddef.h>
#include <stdint.h>

// TYPE(name, number, bits, the name that users write, the kernel's type). aclDataType has the same numbers.
// clang-format off
#define PEMSIM_DATA_TYPES(TYPE)                               \
  TYPE(FLOAT, 0, 32, "float32", "float")                      \
  TYPE(FLOAT16, 1, 16, "float16", "half")                     \
  TYPE(INT8, 2, 8, "int8", "int8_t")                          \
  TYPE(INT32, 3, 32, "int32", "int32_t")                      \
  TYPE(UINT8, 4, 8, "uint8", "uint8_t")                       \
  TYPE(INT16, 6, 16, "int16", "int16_t")                      \
  TYPE(UINT16, 7, 16, "uint16", "uint16_t")                   \
  TYPE(UINT32, 8, 32, "uint32", "uint32_t")                   \
  TYPE(INT64, 9, 64, "int64", "int64_t")                      \
  TYPE(UINT64, 10, 64, "uint64", "uint64_t")                  \
  TYPE(DOUBLE, 11, 64, "float64", "double")                   \
  TYPE(BOOL, 12, 8, "bool", "bool")                           \
  TYPE(STRING, 13, 0, "string", "void")                       \
  TYPE(DUAL_SUB_INT8, 14, 8, "dual_sub_int8", "int8_t")       \
  TYPE(DUAL_SUB_UINT8, 15, 8, "dual_sub_uint8", "uint8_t")    \
  TYPE(COMPLEX64, 16, 64, "complex64", "uint64_t")            \
  TYPE(COMPLEX128, 17, 128, "complex128", "void")             \
  TYPE(QINT8, 18, 8, "qint8", "int8_t")                       \
  TYPE(QINT16, 19, 16, "qint16", "int16_t")                   \
  TYPE(QINT32, 20, 32, "qint32", "int32_t")                   \
  TYPE(QUINT8, 21, 8, "quint8", "uint8_t")                    \
  TYPE(QUINT16, 22, 16, "quint16", "uint16_t")                \
  TYPE(RESOURCE, 23, 64, "resource", "void")                  \
  TYPE(STRING_REF, 24, 0, "string_ref", "void")               \
  TYPE(DUAL, 25, 40, "dual", "void")                          \
  TYPE(VARIANT, 26, 64, "variant", "void")                    \
  TYPE(BF16, 27, 16, "bfloat16", "bfloat16_t")                \
  TYPE(UNDEFINED, 28, 0, "undefined", "void")                 \
  TYPE(INT4, 29, 4, "int4", "int4b_t")                        \
  TYPE(UINT1, 30, 1, "uint1", "uint8_t")                      \
  TYPE(INT2, 31, 2, "int2", "void")                           \
  TYPE(UINT2, 32, 2, "uint2", "void")                         \
  TYPE(COMPLEX32, 33, 32, "complex32", "uint32_t")            \
  TYPE(HIFLOAT8, 34, 8, "hifloat8", "void")                   \
  TYPE(FLOAT8_E5M2, 35, 8, "float8_e5m2", "void")             \
  TYPE(FLOAT8_E4M3FN, 36, 8, "float8_e4m3fn", "void")         \
  TYPE(FLOAT8_E8M0, 37, 8, "float8_e8m0", "void")             \
  TYPE(FLOAT6_E3M2, 38, 6, "float6_e3m2", "void")             \
  TYPE(FLOAT6_E2M3, 39, 6, "float6_e2m3", "void")             \
  TYPE(FLOAT4_E2M1, 40, 4, "float4_e2m1", "void")             \
  TYPE(FLOAT4_E1M2, 41, 4, "float4_e1m2", "void")

// Numbered from 0. aclFormat has the same numbers.
#define PEMSIM_FORMATS(FORMAT)                                                                                \
  FORMAT(NCHW) FORMAT(NHWC) FORMAT(ND) FORMAT(NC1HWC0) FORMAT(FRACTAL_Z) FORMAT(NC1C0HWPAD) FORMAT(NHWC1C0)   \
  FORMAT(FSR_NCHW) FORMAT(FRACTAL_DECONV) FORMAT(C1HWNC0) FORMAT(FRACTAL_DECONV_TRANSPOSE)                    \
  FORMAT(FRACTAL_DECONV_SP_STRIDE_TRANS) FORMAT(NC1HWC0_C04) FORMAT(FRACTAL_Z_C04) FORMAT(CHWN)               \
  FORMAT(FRACTAL_DECONV_SP_STRIDE8_TRANS) FORMAT(HWCN) FORMAT(NC1KHKWHWC0) FORMAT(BN_WEIGHT)                  \
  FORMAT(FILTER_HWCK) FORMAT(HASHTABLE_LOOKUP_LOOKUPS) FORMAT(HASHTABLE_LOOKUP_KEYS)                          \
  FORMAT(HASHTABLE_LOOKUP_VALUE) FORMAT(HASHTABLE_LOOKUP_OUTPUT) FORMAT(HASHTABLE_LOOKUP_HITS)                \
  FORMAT(C1HWNCoC0) FORMAT(MD) FORMAT(NDHWC) FORMAT(FRACTAL_ZZ) FORMAT(FRACTAL_NZ) FORMAT(NCDHW)              \
  FORMAT(DHWCN) FORMAT(NDC1HWC0) FORMAT(FRACTAL_Z_3D) FORMAT(CN) FORMAT(NC) FORMAT(DHWNC)                     \
  FORMAT(FRACTAL_Z_3D_TRANSPOSE) FORMAT(FRACTAL_ZN_LSTM) FORMAT(FRACTAL_Z_G) FORMAT(RESERVED) FORMAT(ALL)     \
  FORMAT(NULL) FORMAT(ND_RNN_BIAS) FORMAT(FRACTAL_ZN_RNN) FORMAT(NYUV) FORMAT(NYUV_A) FORMAT(NCL)             \
  FORMAT(FRACTAL_Z_WINO) FORMAT(C1HWC0) FORMAT(FRACTAL_NZ_C0_16) FORMAT(FRACTAL_NZ_C0_32)                     \
  FORMAT(FRACTAL_NZ_C0_2) FORMAT(FRACTAL_NZ_C0_4) FORMAT(FRACTAL_NZ_C0_8)
// clang-format on

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
// The documents give no values for these. Code only compares them with success.
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = GRAPH_PARAM_INVALID + 1;
constexpr graphStatus GRAPH_NULL_PTR = GRAPH_PARAM_INVALID + 2;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

enum DataType : int32_t {
#define PEMSIM_ENUMERATOR(name, number, bits, spelling, kernel_type) DT_##name = number,
  PEMSIM_DATA_TYPES(PEMSIM_ENUMERATOR)
#undef PEMSIM_ENUMERATOR
      DT_MAX
};

enum Format : int32_t {
#define PEMSIM_ENUMERATOR(name) FORMAT_##name,
  PEMSIM_FORMATS(PEMSIM_ENUMERATOR)
#undef PEMSIM_ENUMERATOR
      FORMAT_END,
  FORMAT_MAX = 0xFF
};

}  // namespace ge

namespace pemsim {

struct ElementType {
  ge::DataType type;
  int bits;
  const char* constant;  // Such as "DT_FLOAT".
  const char* name;
  const char* kernel_type;
};

constexpr ElementType kElementTypes[] = {
#define PEMSIM_ROW(name, number, bits, spelling, kernel_type) \
  {ge::DT_##name, bits, "DT_" #name, spelling, kernel_type},
    PEMSIM_DATA_TYPES(PEMSIM_ROW)
#undef PEMSIM_ROW
};

constexpr const char* kFormatNames[] = {
#define PEMSIM_ROW(name) #name,
    PEMSIM_FORMATS(PEMSIM_ROW)
#undef PEMSIM_ROW
};

// A number that is no type counts as DT_UNDEFINED.
inline ElementType ElementTypeOf(ge::DataType type) {
  for (const ElementType& element : kElementTypes) {
    if (element.type == type) return element;
  }
  return ElementTypeOf(ge::DT_UNDEFINED);
}

inline const char* FormatName(ge::Format format) {
  return kFormatNames[format >= 0 && format < ge::FORMAT_END ? format : ge::FORMAT_RESERVED];
}

}  // namespace pemsim

namespace ge {

// A type of less than a byte gives kDataTypeSizeBitOffset plus its bits; one with no size gives -1.
inline int GetSizeByDataType(DataType type) {
  const int bits = pemsim::ElementTypeOf(type).bits;
  return bits == 0 ? -1 : bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

inline int64_t GetSizeInBytes(int64_t count, DataType type) {
  return (count * pemsim::ElementTypeOf(type).bits + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xFFFF; }

}  // namespace ge
