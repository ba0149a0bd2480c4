// What the built-in steps share.
#pragma once

#include <fmt/core.h>

#include "pemsim/aclnn/layout_steps.h"

namespace pemsim::aclnn {

// Runs `body` on `x`. A failure is printed under the step's name, and gives null.
template <class Body>
const aclTensor* StepOrNull(const char* name, const aclTensor* x, const Body& body) {
  const aclTensor* result = nullptr;
  Attempt(fmt::format("l0op::{}", name), [&] { result = body(NotNull(x, "the tensor")); });
  return result;
}

inline void RequireArgument(bool holds, const std::string& message) {
  if (!holds) throw Failure(ACLNN_ERR_PARAM_INVALID, message);
}

// A negative `dim` counts from the end.
inline int64_t AxisOf(int64_t dim, size_t rank) {
  const int64_t axis = dim < 0 ? dim + static_cast<int64_t>(rank) : dim;
  RequireArgument(axis >= 0 && static_cast<size_t>(axis) < rank,
                  fmt::format("there is no dimension {}", dim));
  return axis;
}

// For a step to keep: the tensor, repeated along the dimensions in which `shape` is larger.
inline aclTensor BroadcastView(const aclTensor& tensor, const op::Shape& shape, aclOpExecutor& executor) {
  op::Shape common;
  RequireArgument(Broadcast(tensor.view_shape, shape, common) && common == shape,
                  fmt::format("cannot broadcast {} to {}", Bracketed(tensor.view_shape), Bracketed(shape)));
  aclTensor view = executor.Use(tensor);
  view.view_shape = shape;
  view.strides.assign(shape.GetDimNum(), 0);
  const size_t added = shape.GetDimNum() - tensor.strides.size();
  for (size_t i = 0; i < tensor.strides.size(); ++i) {
    if (tensor.view_shape[i] != 1) view.strides[added + i] = tensor.strides[i];
  }
  return view;
}

}  // namespace pemsim::aclnn
