// util/*.h: the arithmetic, shape and platform helpers of op_host code.
#pragma once

#include "arithmetic.h"
#include "host.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"

namespace Ops::Base {

using fp16_t = op::fp16_t;
using bfloat16 = op::bfloat16;

template <class Context>
uint32_t GetUbBlockSize(Context* /*context*/) {
  return GetUbBlockSize();
}

template <class Context>
uint32_t GetVRegSize(Context* /*context*/) {
  return GetVRegSize();
}

template <class Context>
uint32_t GetAivCoreNum(Context* context) {
  return context->GetPlatformInfo()->GetCoreNumByType("VectorCore");
}

template <class Context>
uint32_t GetAicCoreNum(Context* context) {
  return context->GetPlatformInfo()->GetCoreNum();
}

template <class Context>
uint32_t GetUbSize(Context* context) {
  uint64_t size = 0;
  context->GetPlatformInfo()->GetLocalMemSize(fe::LocalMemType::UB, size);
  return size;
}

template <class Context>
uint32_t GetCacheLineSize(Context* /*context*/) {
  return 512;
}

inline bool IsFloatEqual(float a, float b) {
  return std::abs(a - b) <= std::numeric_limits<float>::epsilon();
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) { return pemsim::aclnn::Bracketed(shape); }
inline std::string ToString(const std::vector<int64_t>& dims) { return pemsim::aclnn::Bracketed(dims); }

inline const char* GetSafeStr(const char* text) { return text == nullptr ? "nil" : text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const char* name) { return GetSafeStr(name); }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) {
  return context == nullptr ? "nil" : context->GetNodeType();
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
  return std::count(shape.begin(), shape.end(), ge::UNKNOWN_DIM) > 0;
}
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape = pemsim::aclnn::ShapeOf(std::vector<int64_t>(rank, ge::UNKNOWN_DIM));
}
inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOne = {1};
  return shape.IsScalar() ? kOne : shape;
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  return pemsim::aclnn::Broadcast(*a, *b, *result);
}

// Gives every output the shape that the first `inputs` inputs broadcast to.
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs = 2) {
  gert::Shape shape;
  for (size_t i = 0; i < inputs; ++i) {
    const gert::Shape* input = context->GetInputShape(i);
    if (input == nullptr || !BroadcastShape(&shape, input, &shape)) return ge::GRAPH_FAILED;
  }
  for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) {
    if (gert::Shape* output = context->GetOutputShape(i)) *output = shape;
  }
  return ge::GRAPH_SUCCESS;
}

// The shape that is left of `shape` when `axes` are reduced. A negative one counts from the end.
template <class T>
ge::graphStatus ReduceDims(const gert::Shape& shape, const T* axes, int32_t count, bool keeps,
                           gert::Shape& result) {
  const auto rank = static_cast<int64_t>(shape.GetDimNum());
  std::vector<bool> is_reduced(rank);
  for (int32_t i = 0; i < count; ++i) {
    if (axes[i] < -rank || axes[i] >= rank) return ge::GRAPH_FAILED;
    is_reduced[(axes[i] + rank) % rank] = true;
  }
  gert::Shape left;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (keeps || !is_reduced[dim]) left.AppendDim(is_reduced[dim] ? 1 : shape[dim]);
  }
  result = left;
  return ge::GRAPH_SUCCESS;
}
template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                       gert::Shape* result) {
  return ReduceDims(*shape, axes, count, true, *result);
}
template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count,
                                          gert::Shape* result) {
  return ReduceDims(*shape, axes, count, false, *result);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 1);
}

}  // namespace Ops::Base
