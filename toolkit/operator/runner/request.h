// The options of `pemsim op run` that say what to run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/finding.h"
#include "toolkit/operator/engine/operator.h"
#include "toolkit/operator/runner/comparison.h"
#include "toolkit/operator/runner/tensor_spec.h"

namespace pemsim {

// Throws UserError, as do the members.
struct Request {
  explicit Request(std::span<const std::string> arguments);

  // The operator that --op names, or the only one.
  std::string OperatorIn(const aclnn::Library& library) const;

  std::string op;
  std::vector<std::string> inputs, outputs, expected, attributes;  // Each is NAME=VALUE, or just the value.
  std::string save_folder;
  Tolerance tolerance;
  uint64_t seed = 0;
  int64_t launches = 1;
};

// By parameter. A value with no name goes to the first parameter that has none; only a list takes several.
std::vector<std::vector<TensorSpec>> AssignTensors(const std::deque<ops::OpParamDef>& parameters,
                                                   const std::string& role,
                                                   const std::vector<std::string>& words);
std::vector<aclnn::GivenAttribute> AssignAttributes(const aclnn::Operator& op,
                                                    const std::vector<std::string>& words);

// What the operator takes, a line for each parameter.
std::string Usage(const aclnn::Operator& op);

// Runs `action`, and puts `label` before whatever it throws.
template <class Action>
auto Concerning(const std::string& label, const Action& action) {
  try {
    return action();
  } catch (const std::runtime_error& error) {
    throw UserError(label + ": " + error.what());
  }
}

}  // namespace pemsim
