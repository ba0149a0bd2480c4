// One of a library's operators, with everything that was registered for it put together.
#pragma once

#include "pemsim/operator/call.h"
#include "toolkit/operator/kernel/variant.h"

namespace pemsim::aclnn {

// One of the combinations of types and formats that a definition lists.
struct Combination {
  size_t index = 0;
  std::vector<KernelArgument> arguments;  // The inputs, then the outputs.
};

// Members throw Failure.
struct Operator : ops::OpDef::Contents {
  Operator(const Library& from, const std::string& name);

  // Counted through the inputs, then the outputs.
  size_t ParameterCount() const { return inputs.size() + outputs.size(); }
  const ops::OpParamDef& Parameter(size_t index) const {
    return index < inputs.size() ? inputs[index] : outputs[index - inputs.size()];
  }
  // Such as "input x".
  std::string Label(size_t index) const {
    return (index < inputs.size() ? "input " : "output ") + Parameter(index).name;
  }
  // The input of that name, if any. An output that has one is updated in place.
  std::optional<size_t> InputNamed(const std::string& name) const;

  // `given` has a place for each parameter, with DT_UNDEFINED where any type will do.
  Combination Choose(const std::vector<KernelArgument>& given) const;
  std::vector<Combination> Combinations() const;

  const KernelSource& Source() const;
  Variant VariantFor(const Combination& combination, uint64_t key) const;

  const Library& library;
  HostFunctions functions;
  std::map<std::string, std::string> settings;
  bool names_this_chip = false;
};

// The types and formats of a call's tensors, for Operator::Choose.
std::vector<KernelArgument> GivenTypes(const Operator& op, const Call& call);

// Requires every input and attribute that is not optional. Outputs may still lack their shapes and types.
gert::ComputeNodeInfo MakeNode(const Operator& op, const Call& call);

// Gives the node's outputs their shapes. Returns false if the operator has no rule for that.
bool InferShapes(const Operator& op, gert::ComputeNodeInfo& node);

struct Tiling {
  uint64_t key = 0;
  uint32_t blocks = 0;
  uint64_t workspace_bytes = 0;
  std::string data;
  uint64_t lent_bytes = 0;  // The last of the workspace, which the tiling did not ask for.
};

// Adds the launch to the executor. Returns nothing if there is none, since the outputs are empty.
std::optional<Tiling> AddLaunch(const Operator& op, const Call& call, aclOpExecutor& executor);

Installation ThisInstallation();

const std::vector<KernelSource>& KernelSourcesOf(const Library& library);
// Throws UserError.
const Library& LoadLibrary(const std::string& path);
// `caller`, if it defines the operator. Otherwise that of another operator of its repository. Throws Failure.
const Library& LibraryDefining(const std::string& type, const Library& caller);

}  // namespace pemsim::aclnn
