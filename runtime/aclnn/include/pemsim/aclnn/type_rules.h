// Which types convert and promote to which, and questions about shapes and formats. The rules are PyTorch's.
#pragma once

#include "values.h"

namespace op {

// Programs write DT_FLOAT after `using namespace op`.
#define PEMSIM_USING(name, number, bits, spelling, kernel_type) using ge::DT_##name;
PEMSIM_DATA_TYPES(PEMSIM_USING)
#undef PEMSIM_USING
#define PEMSIM_USING(name) using ge::FORMAT_##name;
PEMSIM_FORMATS(PEMSIM_USING)
#undef PEMSIM_USING
using ge::GetPrimaryFormat;

template <class Types = std::initializer_list<DataType>>
bool CheckType(DataType type, const Types& types) {
  return std::find(std::begin(types), std::end(types), type) != std::end(types);
}

inline bool IsComplexType(DataType type) {
  return CheckType(type, {DT_COMPLEX32, DT_COMPLEX64, DT_COMPLEX128});
}
inline bool IsFloatingType(DataType type) {
  return CheckType(type, {DT_FLOAT16, DT_BF16, DT_FLOAT, DT_DOUBLE});
}
inline bool IsIntegralType(DataType type, bool include_bool = false) {
  return pemsim::aclnn::IsRealNumber(type) && !IsFloatingType(type) && (include_bool || type != DT_BOOL);
}
inline bool IsRealNumberType(DataType type) { return IsFloatingType(type) || IsIntegralType(type); }
inline bool IsNumberType(DataType type) { return IsRealNumberType(type) || IsComplexType(type); }
inline bool IsBasicType(DataType type) { return IsNumberType(type); }
inline size_t TypeSize(DataType type) { return ge::GetSizeByDataType(type); }

// Bool, integers, floats and complex numbers, in that order.
inline int TypeCategory(DataType type) {
  return IsComplexType(type) ? 3 : IsFloatingType(type) ? 2 : type != DT_BOOL;
}

inline bool CanCast(DataType from, DataType to) { return TypeCategory(from) <= TypeCategory(to); }

// DT_UNDEFINED if no type holds both.
inline DataType PromoteType(DataType a, DataType b) {
  if (a == b) return a;
  if (TypeCategory(a) != TypeCategory(b)) return TypeCategory(a) > TypeCategory(b) ? a : b;
  if (TypeSize(a) < TypeSize(b)) std::swap(a, b);
  if (CheckType(a, {DT_UINT16, DT_UINT32, DT_UINT64})) return DT_UNDEFINED;
  if (TypeSize(a) > TypeSize(b)) return a;
  return IsFloatingType(a) ? DT_FLOAT : TypeSize(a) == 1 ? DT_INT16 : DT_UNDEFINED;
}

inline DataType ToOpDataType(aclDataType type) {
  return pemsim::ElementTypeOf(static_cast<DataType>(type)).type;
}
inline aclDataType ToAclDataType(DataType type) {
  return type == DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(type);
}
inline Format ToOpFormat(aclFormat format) { return static_cast<Format>(format); }
inline aclFormat ToAclFormat(Format format) { return static_cast<aclFormat>(format); }
inline Format GetPrimaryFormat(Format format) { return static_cast<Format>(format & 0xFF); }

inline bool IsContiguous(const aclTensor* tensor) { return tensor == nullptr || tensor->IsContiguous(); }
inline ShapeVector ToShapeVector(const Shape& shape) { return {shape.begin(), shape.end()}; }
inline void ToShape(const ShapeVector& dims, Shape& shape) { shape = pemsim::aclnn::ShapeOf(dims); }
inline void ToShape(const int64_t* dims, uint64_t count, Shape& shape) {
  ToShape({dims, dims + count}, shape);
}
inline bool BroadcastInferShape(const Shape& a, const Shape& b, Shape& result) {
  return pemsim::aclnn::Broadcast(a, b, result);
}
inline bool CheckBroadcastShape(const Shape& a, const Shape& b) {
  Shape result;
  return BroadcastInferShape(a, b, result);
}

inline ge::AscendString ToString(DataType type) { return pemsim::ElementTypeOf(type).constant; }
inline ge::AscendString ToString(Format format) { return pemsim::FormatName(format); }
inline ge::AscendString ToString(const Shape& shape) { return pemsim::aclnn::Bracketed(shape).c_str(); }
inline ge::AscendString ToString(const Strides& strides) { return pemsim::aclnn::Bracketed(strides).c_str(); }
inline ge::AscendString ToString(const std::initializer_list<DataType>& types) {
  std::string text;
  for (const DataType type : types)
    text += std::string(text.empty() ? "" : ", ") + ToString(type).GetString();
  return ("[" + text + "]").c_str();
}

}  // namespace op
