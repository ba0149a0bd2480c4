// Runs one operator on tensors from the command line.
#pragma once

#include "toolkit/operator/runner/request.h"

namespace pemsim {

// Returns whether every output was as expected. Throws UserError or aclnn::Failure.
bool RunOnce(const aclnn::Operator& op, const Request& request);

}  // namespace pemsim
