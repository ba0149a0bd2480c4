// The built-in operators: each checks its tensors, and cuts the work into tiles for its kernel.
#include <fmt/core.h>

#include <algorithm>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_matmul.h"
#include "sim/units.h"
#include "toolkit/builtin/plan.h"

namespace pemsim::builtin {
namespace {

using aclnn::Bracketed;

// Makes the batch's first axis the kernel's row. Each input must run along it, or stay on one value.
void TakeRow(AddArguments& arguments) {
  Batch& batch = arguments.operands.batch;
  if (batch.axes == 0) return;
  arguments.row = batch.sizes[0];
  batch.count /= arguments.row;
  for (const int input : {0, 1}) {
    arguments.repeats[input] = batch.strides[input][0] == 0;
    std::shift_left(batch.strides[input], batch.strides[input] + batch.axes, 1);
  }
  std::shift_left(batch.sizes, batch.sizes + batch.axes--, 1);
}

void PlanAdd(Inputs inputs, const aclScalar& alpha, const aclTensor& out, aclOpExecutor& executor) {
  constexpr int64_t kSmallestTile = 512;
  const op::DataType type =
      CommonType(inputs, out, {op::DT_FLOAT, op::DT_FLOAT16, op::DT_BF16, op::DT_INT32});
  Require(op::CanCast(alpha.type, type), "alpha must be an integer, since the tensors are");
  op::Shape shape;
  Require(aclnn::Broadcast(inputs[0]->view_shape, inputs[1]->view_shape, shape),
          fmt::format("{} and {} do not broadcast", Bracketed(inputs[0]->view_shape),
                      Bracketed(inputs[1]->view_shape)));
  RequireShape(out, shape);
  if (out.IsEmpty()) return;
  const Batch given = BatchOf(inputs, shape, 0);
  for (const int input : {0, 1}) {
    if (inputs[input]->type != type || given.strides[input][0] > 1)
      inputs[input] = Converted(*inputs[input], type, executor);
  }
  AddArguments arguments{.operands = {.batch = BatchOf(inputs, shape, 0)}, .alpha = alpha.ToFloat()};
  if (type == op::DT_INT32) arguments.whole_alpha = static_cast<int32_t>(alpha.ToInt64());
  TakeRow(arguments);
  const int64_t cores = Cores(ACL_DEV_ATTR_VECTOR_CORE_NUM);
  arguments.tile = std::min(RoundUp(DivideUp(out.Numel(), cores), kSmallestTile), AddArguments::kLargestTile);
  const int64_t tiles = arguments.operands.batch.count * DivideUp(arguments.row, arguments.tile);
  // Tools pick these out by the names that a card gives them.
  const bool scales = alpha.ToDouble() != 1;
  AddLaunch({scales ? "aclnnAdd_AxpyAiCore_Axpy" : "aclnnAdd_AddAiCore_Add",
             "add.asc",
             scales ? "Axpy_{}_high_performance_210000000" : "Add_{}_high_performance_210000000",
             type,
             std::min(tiles, cores),
             {fmt::format("-DSCALES={:d}", scales)}},
            BytesOf(arguments), inputs, out, executor);
}

// A vector becomes one row if it is on the left, and one column if it is on the right.
const aclTensor* AsMatrices(const aclTensor& tensor, bool is_left, aclOpExecutor& executor) {
  if (tensor.strides.size() > 1) return &tensor;
  const int64_t size = tensor.view_shape[0];
  const op::Shape shape = is_left ? op::Shape{1, size} : op::Shape{size, 1};
  return executor.CreateView(&tensor, shape, tensor.storage_shape, {tensor.strides[0], tensor.strides[0]},
                             tensor.offset);
}

// Whether each matrix is packed, with that axis changing fastest. Axes are counted from the last.
bool IsPacked(const aclTensor& tensor, size_t fastest) {
  const size_t inner = tensor.strides.size() - 1 - fastest;
  const size_t outer = tensor.strides.size() - 2 + fastest;
  return (tensor.view_shape[inner] == 1 || tensor.strides[inner] == 1) &&
         (tensor.view_shape[outer] == 1 || tensor.strides[outer] == tensor.view_shape[inner]);
}

int64_t Side(const aclTensor& tensor, size_t from_end) {
  return tensor.view_shape[tensor.strides.size() - 1 - from_end];
}

op::Shape BatchShape(const aclTensor& tensor) {
  op::Shape shape = tensor.view_shape;
  shape.SetDimNum(shape.GetDimNum() - 2);
  return shape;
}

void PlanMatmul(Inputs given, const aclTensor& out, int8_t math_type, aclOpExecutor& executor) {
  enum MathType : int8_t { kKeep, kAllowLess, kUseHalf, kUseHf32 };
  Require(math_type >= kKeep && math_type <= kUseHf32,
          fmt::format("cubeMathType is {}, but must be from 0 to 3", math_type));
  op::DataType type = CommonType(given, out, {op::DT_FLOAT, op::DT_FLOAT16, op::DT_BF16});
  if (type == op::DT_FLOAT && math_type == kUseHalf) type = op::DT_FLOAT16;
  const std::string misfit = fmt::format("{} and {} cannot be multiplied", Bracketed(given[0]->view_shape),
                                         Bracketed(given[1]->view_shape));
  Require(!given[0]->strides.empty() && !given[1]->strides.empty(), misfit);
  Inputs inputs = {AsMatrices(*given[0], true, executor), AsMatrices(*given[1], false, executor)};
  const int64_t m = Side(*inputs[0], 1);
  const int64_t n = Side(*inputs[1], 0);
  const int64_t k = Side(*inputs[0], 0);
  op::Shape batch;
  Require(k == Side(*inputs[1], 1) && aclnn::Broadcast(BatchShape(*inputs[0]), BatchShape(*inputs[1]), batch),
          misfit);
  Require(std::max({m, n, k}) <= INT32_MAX / 2, misfit + ": a side is too long");
  op::Shape shape = batch;
  if (given[0]->strides.size() > 1) shape.AppendDim(m);
  if (given[1]->strides.size() > 1) shape.AppendDim(n);
  RequireShape(out, shape);
  if (out.IsEmpty()) return;
  if (k == 0) {
    executor.steps.emplace_back(
        [kept = executor.Use(out)](aclrtStream) { kept.Write(std::string(kept.Bytes(), '\0')); });
    return;
  }
  MatmulArguments arguments{.m = static_cast<int32_t>(m),
                            .n = static_cast<int32_t>(n),
                            .k = static_cast<int32_t>(k),
                            .uses_hf32 = type == op::DT_FLOAT && math_type != kKeep};
  for (const int i : {0, 1}) {
    if (inputs[i]->type != type || (!IsPacked(*inputs[i], 0) && !IsPacked(*inputs[i], 1)))
      inputs[i] = Converted(*inputs[i], type, executor);
    arguments.is_transposed[i] = !IsPacked(*inputs[i], 0);
  }
  arguments.operands.batch = BatchOf(inputs, batch, 2);
  const int64_t tiles = batch.GetShapeSize() * DivideUp(m, MatmulArguments::kTileRows) *
                        DivideUp(n, MatmulArguments::kTileColumns);
  AddLaunch({"aclnnMatmul_MatMulCommon_MatMulV2", "matmul.asc", "MatMulV2_{}", type,
             std::min(tiles, Cores(ACL_DEV_ATTR_CUBE_CORE_NUM))},
            BytesOf(arguments), inputs, out, executor);
}

}  // namespace
}  // namespace pemsim::builtin

using pemsim::aclnn::NotNull;
using pemsim::builtin::Checked;
using pemsim::builtin::Plan;

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return Plan(__func__, workspaceSize, executor, [&](aclOpExecutor& plan) {
    pemsim::builtin::PlanAdd({&Checked(self, "self"), &Checked(other, "other")}, NotNull(alpha, "alpha"),
                             Checked(out, "out"), plan);
  });
}

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor* selfRef, const aclTensor* other,
                                            const aclScalar* alpha, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  return Plan(__func__, workspaceSize, executor, [&](aclOpExecutor& plan) {
    const aclTensor& self = Checked(selfRef, "selfRef");
    pemsim::builtin::PlanAdd({&self, &Checked(other, "other")}, NotNull(alpha, "alpha"), self, plan);
  });
}

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out,
                                        int8_t cubeMathType, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return Plan(__func__, workspaceSize, executor, [&](aclOpExecutor& plan) {
    pemsim::builtin::PlanMatmul({&Checked(self, "self"), &Checked(mat2, "mat2")}, Checked(out, "out"),
                                cubeMathType, plan);
  });
}

aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor* self, const aclTensor* mat2, aclTensor* out,
                                    int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return Plan(__func__, workspaceSize, executor, [&](aclOpExecutor& plan) {
    pemsim::builtin::Require(
        Checked(self, "self").strides.size() == 2 && Checked(mat2, "mat2").strides.size() == 2,
        "self and mat2 must have two axes each");
    pemsim::builtin::PlanMatmul({self, mat2}, Checked(out, "out"), cubeMathType, plan);
  });
}

#define PEMSIM_SECOND_HALF(name)                                                                           \
  aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) { \
    return pemsimRunExecutor(__func__, workspace, workspaceSize, executor, stream);                        \
  }
PEMSIM_SECOND_HALF(aclnnAdd)
PEMSIM_SECOND_HALF(aclnnInplaceAdd)
PEMSIM_SECOND_HALF(aclnnMatmul)
PEMSIM_SECOND_HALF(aclnnMm)
