#include "toolkit/operator/engine/generated_api.h"

#include <fmt/core.h>

#include "pemsim/aclnn/layout_steps.h"
#include "sim/names.h"

namespace pemsim::aclnn {
namespace {

using ops::OpParamDef;
using Passed = OpParamDef::Passed;

enum class CType : uint8_t {
  kTensor,
  kTensors,
  kScalar,
  kScalars,
  kInts,
  kFloats,
  kBools,
  kInt,
  kDouble,
  kBool,
  kText
};
constexpr std::array<std::string_view, 11> kSpellings = {"const aclTensor*",
                                                         "const aclTensorList*",
                                                         "const aclScalar*",
                                                         "const aclScalarList*",
                                                         "const aclIntArray*",
                                                         "const aclFloatArray*",
                                                         "const aclBoolArray*",
                                                         "int64_t",
                                                         "double",
                                                         "bool",
                                                         "const char*"};

struct ApiParameter {
  enum class Role : uint8_t { kInput, kAttribute, kOutput };

  Role role;
  size_t index;  // Among those of its role.
  CType type;
  std::string name;
};

CType CTypeOf(const OpParamDef& parameter, bool as_tensors) {
  if (parameter.option == ops::DYNAMIC) return CType::kTensors;
  if (parameter.passed == Passed::kScalar) return CType::kScalar;
  if (parameter.passed == Passed::kScalarList) return CType::kScalars;
  if (parameter.passed == Passed::kTensor || as_tensors || parameter.types.empty()) return CType::kTensor;
  return parameter.types[0] == ge::DT_FLOAT  ? CType::kFloats
         : parameter.types[0] == ge::DT_BOOL ? CType::kBools
                                             : CType::kInts;
}

std::string CamelCase(std::string_view name) {
  std::string text;
  for (const std::string_view word : Split(name, '_'))
    text += text.empty() || word.empty() ? std::string(word)
                                         : Uppercase(word.substr(0, 1)) + std::string(word.substr(1));
  return text;
}

std::string SnakeCase(std::string_view name) {
  const auto is = [&](size_t i, int (*test)(int)) {
    return i < name.size() && test(static_cast<unsigned char>(name[i])) != 0;
  };
  std::string text;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is(i, isupper) && name[i - 1] != '_' && (!is(i - 1, isupper) || is(i + 1, islower)))
      text += '_';
    text += name[i];
  }
  return Lowercase(text);
}

std::vector<ApiParameter> ParametersOf(const Operator& op, uint32_t version, bool as_tensors) {
  constexpr std::array kAttributeTypes = {CType::kInt,  CType::kDouble, CType::kBool,  CType::kText,
                                          CType::kInts, CType::kFloats, CType::kBools, CType::kInts};
  std::vector<ApiParameter> parameters;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const OpParamDef& input = op.inputs[i];
    const bool is_updated = std::ranges::count(op.outputs, input.name, &OpParamDef::name) > 0;
    if (input.version > version) continue;
    parameters.push_back({ApiParameter::Role::kInput, i, CTypeOf(input, as_tensors),
                          CamelCase(input.name) + (is_updated                      ? "Ref"
                                                   : input.option == ops::OPTIONAL ? "Optional"
                                                                                   : "")});
  }
  for (size_t i = 0; i < op.attributes.size(); ++i) {
    const ops::OpAttrDef& attribute = op.attributes[i];
    if (attribute.version > version) continue;
    parameters.push_back({ApiParameter::Role::kAttribute, i, kAttributeTypes[Index(attribute.type)],
                          CamelCase(attribute.name)});
  }
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const OpParamDef& output = op.outputs[i];
    if (op.InputNamed(output.name) || output.version > version) continue;
    parameters.push_back({ApiParameter::Role::kOutput, i,
                          output.option == ops::DYNAMIC ? CType::kTensors : CType::kTensor,
                          op.outputs.size() == 1 ? "out" : CamelCase(output.name) + "Out"});
  }
  return parameters;
}

// Parameters are named in comments, since a definition's names may be keywords.
void AddPlanner(const Operator& op, const std::string& name, uint32_t version, bool as_tensors,
                GeneratedApi& api) {
  std::string declared;
  std::string defined;
  std::string arguments;
  for (int number = 0; const ApiParameter& parameter : ParametersOf(op, version, as_tensors)) {
    const std::string_view type = kSpellings[Index(parameter.type)];
    declared += fmt::format("    {} /* {} */,\n", type, ReplacedAll(parameter.name, "*/", ""));
    defined += fmt::format("{} p{}, ", type, number);
    arguments += fmt::format("{}p{}, ", type.ends_with('*') ? "" : "&", number++);
  }
  api.header += fmt::format(
      "\nACL_FUNC_VISIBILITY aclnnStatus {}GetWorkspaceSize(\n{}    uint64_t* workspaceSize,\n    "
      "aclOpExecutor** executor);\n",
      name, declared);
  api.source += fmt::format(
      "__attribute__((weak)) aclnnStatus {}GetWorkspaceSize({}uint64_t* size, aclOpExecutor** executor) {{\n"
      "  const void* arguments[] = {{{}0}};\n"
      "  return pemsimPlanOperator(pemsimOperatorLibrary(), \"{}\", {}, {}, arguments, size, "
      "executor);\n}}\n",
      name, defined, arguments, op.type, version, as_tensors);
}

GeneratedApi Generate(const Operator& op, const std::string& prefix) {
  GeneratedApi api{fmt::format("{}_{}.h", prefix, SnakeCase(op.type)),
                   "/* Written by pemsim op build. */\n#pragma once\n\n#include \"aclnn/acl_meta.h\"\n",
                   "#include \"aclnn/aclnn_base.h\"\nvoid* pemsimOperatorLibrary(void);\n"
                   "aclnnStatus pemsimPlanOperator(void*, const char*, uint32_t, bool, const void**, "
                   "uint64_t*, aclOpExecutor**);\n"};
  uint32_t latest = 0;
  for (const OpParamDef& input : op.inputs) latest = std::max(latest, input.version);
  for (const ops::OpAttrDef& attribute : op.attributes) latest = std::max(latest, attribute.version);
  for (uint32_t version = 0; version <= latest; ++version) {
    const std::string name = prefix + op.type + (version == 0 ? "" : fmt::format("V{}", version));
    const std::string runner =
        name + "(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream)";
    AddPlanner(op, name, version, false, api);
    if (std::ranges::count(op.inputs, Passed::kValues, &OpParamDef::passed) > 0)
      AddPlanner(op, name + "Tensor", version, true, api);
    api.header += fmt::format("\nACL_FUNC_VISIBILITY aclnnStatus {};\n", runner);
    api.source += fmt::format(
        "__attribute__((weak)) aclnnStatus {} {{\n  return pemsimRunExecutor(__func__, workspace, "
        "workspaceSize, executor, stream);\n}}\n",
        runner);
  }
  return api;
}

// Calls `action` with the argument as a pointer of its own type.
template <class Action>
void Visit(CType type, const void* argument, const Action& action) {
  const auto when = [&]<class T>(CType candidate, const T* /*tag*/) {
    if (type == candidate) action(static_cast<const T*>(argument));
  };
  when(CType::kScalar, static_cast<aclScalar*>(nullptr));
  when(CType::kScalars, static_cast<aclScalarList*>(nullptr));
  when(CType::kInts, static_cast<aclIntArray*>(nullptr));
  when(CType::kFloats, static_cast<aclFloatArray*>(nullptr));
  when(CType::kBools, static_cast<aclBoolArray*>(nullptr));
}

GivenAttribute AttributeFrom(CType type, const void* argument) {
  if (type == CType::kInt) return *static_cast<const int64_t*>(argument);
  if (type == CType::kDouble) return *static_cast<const double*>(argument);
  if (type == CType::kBool) return *static_cast<const bool*>(argument);
  if (type == CType::kInts) return static_cast<const aclIntArray*>(argument);
  if (type == CType::kFloats) return static_cast<const aclFloatArray*>(argument);
  if (type == CType::kBools) return static_cast<const aclBoolArray*>(argument);
  return static_cast<const char*>(argument);
}

class Planner {
 public:
  Planner(const Operator& op, aclOpExecutor& executor) : op_(op), executor_(executor) {
    call_.inputs.resize(op.inputs.size());
    call_.outputs.resize(op.outputs.size());
    call_.attributes.resize(op.attributes.size());
  }

  void Plan(const std::vector<ApiParameter>& parameters, const void* const* arguments) {
    std::vector<HostInput> host_inputs;
    for (const auto& [role, index, type, name] : parameters) {
      const void* argument = *arguments++;
      if (role == ApiParameter::Role::kAttribute) {
        call_.attributes[index] = AttributeFrom(type, argument);
      } else if (type == CType::kTensor || type == CType::kTensors) {
        Take(role == ApiParameter::Role::kInput, index,
             type == CType::kTensor ? Operand(static_cast<const aclTensor*>(argument))
                                    : Operand(static_cast<const aclTensorList*>(argument)));
      } else if (argument != nullptr) {
        host_inputs.push_back({index, type, argument});
      }
    }
    for (size_t i = 0; i < op_.outputs.size(); ++i) {
      if (const auto input = op_.InputNamed(op_.outputs[i].name)) call_.outputs[i] = call_.inputs[*input];
    }
    for (const HostInput& input : host_inputs) TakeHostInput(input);
    AddLaunch(op_, call_, executor_);
    for (const auto& [packed, view] : results_) l0op::ViewCopy(packed, view, &executor_);
  }

 private:
  struct HostInput {
    size_t index;
    CType type;
    const void* argument;
  };

  // The kernel gets contiguous tensors, and formats that are not tiled count as ND.
  void Take(bool is_input, size_t index, Operand operand) {
    const OpParamDef& parameter = (is_input ? op_.inputs : op_.outputs)[index];
    const bool is_written = std::ranges::count(op_.outputs, parameter.name, &OpParamDef::name) > 0;
    for (const aclTensor*& tensor : operand.tensors) {
      if (!tensor->IsContiguous() && !parameter.takes_views) {
        const aclTensor* view = std::exchange(tensor, l0op::Contiguous(tensor, &executor_));
        if (is_written) results_.emplace_back(tensor, view);
      }
      if (!op_.strict_formats && tensor->storage_format != ge::FORMAT_ND &&
          !op::IsPrivateFormat(tensor->storage_format))
        tensor = l0op::ReFormat(tensor, ge::FORMAT_ND, &executor_);
    }
    (is_input ? call_.inputs : call_.outputs)[index] = operand;
  }

  // It keeps its own type if the definition allows that beside the tensors, and is otherwise converted.
  ge::DataType TypeFor(size_t index, ge::DataType own) const {
    const OpParamDef& parameter = op_.inputs[index];
    if (parameter.to_type) return *parameter.to_type;
    std::vector<KernelArgument> given = GivenTypes(op_, call_);
    const ge::DataType converted =
        op_.Choose(given).arguments[op_.InputNamed(parameter.to_input).value_or(index)].type;
    if (!parameter.to_input.empty()) return converted;
    try {
      given[index].type = own;
      return op_.Choose(given).arguments[index].type;
    } catch (const Failure&) {
      return converted;
    }
  }

  void TakeHostInput(const HostInput& input) {
    Visit(input.type, input.argument, [&]<class T>(const T* value) {
      ge::DataType own = ge::DT_UNDEFINED;
      if constexpr (std::is_same_v<T, aclScalar>) {
        own = value->type;
      } else if constexpr (std::is_same_v<T, aclScalarList>) {
        if (value->Size() > 0) own = (*value)[0]->type;
      } else {
        own = DataTypeOf<std::remove_cvref_t<decltype((*value)[0])>>();
      }
      call_.inputs[input.index] = executor_.ConvertToTensor(value, TypeFor(input.index, own));
    });
  }

  const Operator& op_;
  aclOpExecutor& executor_;
  Call call_;
  std::vector<std::pair<const aclTensor*, const aclTensor*>> results_;
};

}  // namespace

OperatorSummary Summarize(const Operator& op) {
  const auto setting = [&](const char* key) {
    return op.settings.contains(key) ? op.settings.at(key) : SnakeCase(op.type);
  };
  return {op.type,
          setting("opFile.value"),
          setting("opInterface.value"),
          op.names_this_chip,
          Generate(op, "aclnn"),
          Generate(op, "aclnnInner")};
}

}  // namespace pemsim::aclnn

aclnnStatus pemsimPlanOperator(const pemsim::aclnn::Library* library, const char* type, uint32_t version,
                               bool as_tensors, const void* const* arguments, uint64_t* workspaceSize,
                               aclOpExecutor** executor) {
  using pemsim::aclnn::NotNull;
  return pemsim::aclnn::Attempt(type, [&] {
    const pemsim::aclnn::Operator op(*library, type);
    UniqueExecutor made;
    pemsim::aclnn::Planner(op, *made.get())
        .Plan(pemsim::aclnn::ParametersOf(op, version, as_tensors), arguments);
    NotNull(workspaceSize, "workspaceSize") = made->GetWorkspaceSize();
    made.ReleaseTo(&NotNull(executor, "executor"));
  });
}
