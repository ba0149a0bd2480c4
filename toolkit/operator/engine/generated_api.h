// The aclnn<Type> functions that a definition implies. They list their arguments, and pemsimPlanOperator
// reads that list by the same rules.
#pragma once

#include "toolkit/operator/engine/operator.h"
#include "toolkit/operator/kernel/summary.h"

namespace pemsim::aclnn {

OperatorSummary Summarize(const Operator& op);

}  // namespace pemsim::aclnn

// Numbers and booleans come by address. With `as_tensors`, the inputs that the tiling reads are tensors too.
extern "C" aclnnStatus pemsimPlanOperator(const pemsim::aclnn::Library* library, const char* type,
                                          uint32_t version, bool as_tensors, const void* const* arguments,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
