// A hand-written call of the kind that operator libraries have. It wraps built-in steps round a launch of
// another operator of the repository.
#include "aclnn_kernels/common/op_error_check.h"
#include "opdev/op_executor.h"

namespace l0op {
const aclTensor* UnsqueezeNd(const aclTensor* x, int64_t dim, aclOpExecutor* executor);
const aclTensor* SqueezeNd(const aclTensor* x, int64_t dim, aclOpExecutor* executor);
const aclTensor* OnesLike(const aclTensor* self, aclOpExecutor* executor);
const aclTensor* BroadcastTo(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor);
const aclTensor* ConcatD(const aclTensorList* inputs, int64_t dim, aclOpExecutor* executor);
const aclTensor* Add(const aclTensor* self, const aclTensor* other, aclOpExecutor* executor);
const aclTensor* ReduceMean(const aclTensor* self, const aclIntArray* dim, bool keepDim, aclOpExecutor* executor);
}  // namespace l0op

// For x of [n], `out` is [2, 2 * n]. Each of its rows holds x, and then 2 * x + 1, both plus the mean of the row.
extern "C" aclnnStatus aclnnDoubledGetWorkspaceSize(const aclTensor* x, aclTensor* out, uint64_t* workspaceSize,
                                                    aclOpExecutor** result) {
  auto owner = CREATE_EXECUTOR();
  aclOpExecutor* executor = owner.get();
  const aclTensor* doubled = executor->AllocTensor(x->GetViewShape(), x->GetDataType());
  CHECK_RET_CODE(ADD_TO_LAUNCHER_LIST_AICORE(Sibling, op::AI_CORE, OP_INPUT(x, l0op::OnesLike(x, executor)),
                                             OP_OUTPUT(doubled), OP_ATTR(2.0F)),
                 "the launch failed");
  const aclTensor* const rows[] = {l0op::UnsqueezeNd(x, DIM_0, executor), l0op::UnsqueezeNd(doubled, -2, executor)};
  const aclTensor* row = l0op::SqueezeNd(l0op::ConcatD(executor->AllocTensorList(rows, 2), -1, executor), DIM_0, executor);
  const int64_t shape[] = {2, 2 * x->Numel()};
  const aclTensor* both = l0op::BroadcastTo(row, executor->AllocIntArray(shape, 2), executor);
  const int64_t last = -1;
  const aclTensor* means = l0op::ReduceMean(both, executor->AllocIntArray(&last, 1), true, executor);
  l0op::ViewCopy(l0op::Add(both, means, executor), out, executor);
  *workspaceSize = executor->GetWorkspaceSize();
  owner.ReleaseTo(result);
  return ACLNN_SUCCESS;
}
