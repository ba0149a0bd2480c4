// The steps that the built-in operators have in common. All of them throw aclnn::Failure.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "pemsim/aclnn/executor.h"
#include "pemsim/aclnn/type_rules.h"
#include "toolkit/builtin/kernels/arguments.h"

namespace pemsim::builtin {

using Inputs = std::array<const aclTensor*, 2>;

// The first half of a call: `describe` adds the steps.
aclnnStatus Plan(const char* function, uint64_t* workspace_size, aclOpExecutor** executor,
                 const std::function<void(aclOpExecutor&)>& describe);

void Require(bool holds, const std::string& message);
// Checks that it is there, and in a plain format.
const aclTensor& Checked(const aclTensor* tensor, const std::string& name);
// The type that two inputs are computed in, which must be one of `supported` and convert to that of `out`.
op::DataType CommonType(Inputs inputs, const aclTensor& out, std::initializer_list<op::DataType> supported);
void RequireShape(const aclTensor& out, const op::Shape& shape);

// A contiguous copy in that type, which the host makes.
const aclTensor* Converted(const aclTensor& tensor, op::DataType type, aclOpExecutor& executor);

// For the inputs' axes but their last `inner`, broadcast to `shape`. Axes that run on into each other are
// joined.
Batch BatchOf(Inputs inputs, const op::Shape& shape, size_t inner);

int64_t Cores(aclrtDevAttr kind);

struct Kernel {
  const char* operation;  // As profiling tools name the call.
  const char* source;
  std::string name;  // With {} for a hash of the variant.
  op::DataType type;
  int64_t blocks;
  std::vector<std::string> defines;
};

// `arguments` starts with Operands, whose addresses are filled in when it runs.
void AddLaunch(const Kernel& kernel, std::string arguments, Inputs inputs, const aclTensor& out,
               aclOpExecutor& executor);

template <class Arguments>
std::string BytesOf(const Arguments& arguments) {
  return {reinterpret_cast<const char*>(&arguments), sizeof arguments};
}

}  // namespace pemsim::builtin
