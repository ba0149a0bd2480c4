// aclnn_kernels/common/op_error_check.h: argument checks. Each logs, and then does `action`.
#pragma once

#include "op_api.h"

constexpr size_t DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3;

template <class T>
bool IsNullptr(const T* pointer, const char* name) {
  if (pointer == nullptr) OP_LOGE(ACLNN_ERR_PARAM_NULLPTR, "%s is null", name);
  return pointer == nullptr;
}

#define PEMSIM_CHECK_TENSOR(condition, tensor, problem, action)                                            \
  if (!(condition)) {                                                                                      \
    OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s is %s %s, which %s", #tensor,                                     \
            op::ToString((tensor)->GetDataType()).GetString(), (tensor)->ToString().GetString(), problem); \
    action;                                                                                                \
  }

#define OP_CHECK_NULL(pointer, action) \
  if (IsNullptr(pointer, #pointer)) {  \
    action;                            \
  }
#define OP_CHECK_DTYPE_NOT_SUPPORT(tensor, types, action)                                               \
  PEMSIM_CHECK_TENSOR(op::CheckType((tensor)->GetDataType(), types), tensor, "is not a supported type", \
                      action)
#define OP_CHECK_DTYPE_NOT_MATCH(tensor, type, action) \
  PEMSIM_CHECK_TENSOR((tensor)->GetDataType() == (type), tensor, "is not of the type " #type, action)
#define OP_CHECK_DTYPE_NOT_SAME(tensor, other, action) \
  OP_CHECK_DTYPE_NOT_MATCH(tensor, (other)->GetDataType(), action)
#define OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, shape, action) \
  PEMSIM_CHECK_TENSOR((tensor)->GetViewShape() == (shape), tensor, "is not of the shape " #shape, action)
#define OP_CHECK_SHAPE_NOT_EQUAL(tensor, other, action) \
  OP_CHECK_SHAPE_NOT_EQUAL_WITH_EXPECTED_SIZE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_WRONG_DIMENSION(tensor, rank, action)                                                       \
  PEMSIM_CHECK_TENSOR((tensor)->GetViewShape().GetDimNum() == size_t(rank), tensor, "is not of rank " #rank, \
                      action)
#define OP_CHECK_MAX_DIM(tensor, rank, action)                                                              \
  PEMSIM_CHECK_TENSOR((tensor)->GetViewShape().GetDimNum() <= size_t(rank), tensor, "is above rank " #rank, \
                      action)
#define OP_CHECK_MIN_DIM(tensor, rank, action)                                                              \
  PEMSIM_CHECK_TENSOR((tensor)->GetViewShape().GetDimNum() >= size_t(rank), tensor, "is below rank " #rank, \
                      action)
#define OP_CHECK_BROADCAST_WITH_SHAPE(tensor, shape, action)                            \
  PEMSIM_CHECK_TENSOR(op::CheckBroadcastShape((tensor)->GetViewShape(), shape), tensor, \
                      "does not broadcast with " #shape, action)
#define OP_CHECK_BROADCAST(tensor, other, action) \
  OP_CHECK_BROADCAST_WITH_SHAPE(tensor, (other)->GetViewShape(), action)
#define OP_CHECK_BROADCAST_AND_INFER_SHAPE(tensor, other, shape, action)                                 \
  PEMSIM_CHECK_TENSOR(op::BroadcastInferShape((tensor)->GetViewShape(), (other)->GetViewShape(), shape), \
                      tensor, "does not broadcast with " #other, action)

#define OP_CHECK_RESULT_DTYPE_CAST_FAILED(type, wanted, action)                                        \
  OP_CHECK(op::CanCast(type, wanted),                                                                  \
           OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s cannot be cast to %s", op::ToString(type).GetString(), \
                   op::ToString(wanted).GetString()),                                                  \
           action);
#define OP_CHECK_TENSORLIST_SIZE_EQUAL(list, other, action) \
  OP_CHECK((list)->Size() == (other)->Size(),               \
           OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s and %s differ in length", #list, #other), action);
#define OP_CHECK_COMM_INPUT(workspace_size, executor) \
  CHECK_RET((workspace_size) != nullptr && (executor) != nullptr, ACLNN_ERR_PARAM_NULLPTR);
#define OP_CHECK_INFERSHAPE(failed, action, ...) \
  OP_CHECK(!(failed), OP_LOGE(ACLNN_ERR_INNER, __VA_ARGS__), action);
#define OP_CHECK_ADD_TO_LAUNCHER_LIST_AICORE OP_CHECK_INFERSHAPE

// These are undocumented. Each asks the least that its uses show.
inline bool CheckDims(const aclTensor* tensor) {
  const op::Shape& shape = tensor->GetViewShape();
  return std::all_of(shape.begin(), shape.end(), [](int64_t dim) { return dim <= INT32_MAX; });
}
inline bool CheckReduceOutShape(const aclTensor* inferOut, const aclTensor* out) {
  return inferOut->Numel() == out->Numel();
}
inline bool CheckNCDimValid(const aclTensor* self, const aclTensor* out) {
  const auto agree = [&](size_t dim) {
    return self->GetViewShape().GetDim(dim) == out->GetViewShape().GetDim(dim);
  };
  return agree(0) && agree(1);
}
