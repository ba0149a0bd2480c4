#include "toolkit/operator/engine/operator.h"

#include <fmt/format.h>

#include <mutex>
#include <numeric>
#include <set>

#include "config/architecture.h"
#include "support/archive.h"
#include "support/text.h"

namespace pemsim::aclnn {
namespace {

using ops::OpParamDef;

void Override(std::deque<OpParamDef>& parameters, const std::deque<OpParamDef>& overrides) {
  for (const OpParamDef& other : overrides) {
    OpParamDef& parameter = DefinitionNamed(parameters, other.name.c_str());
    const OpParamDef::Passed passed = parameter.passed;
    if (!other.types.empty() || !other.type_from.empty()) parameter = other;
    if (parameter.passed == OpParamDef::Passed::kTensor) parameter.passed = passed;
  }
}

// What one combination allows. Empty means anything.
template <class T>
std::vector<T> Allowed(const std::vector<T>& values, bool any, size_t combination) {
  if (any || values.empty()) return values;
  return {values[std::min(combination, values.size() - 1)]};
}

std::vector<ge::DataType> TypesOf(const OpParamDef& parameter, size_t combination) {
  return Allowed(parameter.types, parameter.any_type, combination);
}

std::vector<ge::Format> FormatsOf(const OpParamDef& parameter, size_t combination) {
  return Allowed(parameter.formats, parameter.any_format, combination);
}

// Formats that are not tiled lay memory out alike.
std::optional<ge::Format> FormatFor(const OpParamDef& parameter, size_t combination, ge::Format given) {
  const std::vector<ge::Format> formats = FormatsOf(parameter, combination);
  if (formats.empty() || std::ranges::count(formats, given) > 0) return given;
  const auto plain = std::ranges::find_if_not(formats, op::IsPrivateFormat);
  if (op::IsPrivateFormat(given) || plain == formats.end()) return std::nullopt;
  return *plain;
}

std::vector<size_t> AllCombinations(const Operator& op) {
  size_t count = 1;
  for (size_t i = 0; i < op.ParameterCount(); ++i) {
    const OpParamDef& parameter = op.Parameter(i);
    count = std::max({count, parameter.any_type ? 1 : parameter.types.size(),
                      parameter.any_format ? 1 : parameter.formats.size()});
  }
  std::vector<size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Combination Completed(const Operator& op, size_t index, std::vector<KernelArgument> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const OpParamDef& parameter = op.Parameter(i);
    KernelArgument& argument = arguments[i];
    const std::vector<ge::DataType> types = TypesOf(parameter, index);
    const bool is_given = argument.type != ge::DT_UNDEFINED;
    argument.name = parameter.name;
    argument.format = FormatFor(parameter, index, argument.format).value_or(ge::FORMAT_ND);
    if (!is_given && !parameter.formats.empty()) argument.format = FormatsOf(parameter, index).front();
    if (!is_given) argument.type = types.empty() ? ge::DT_FLOAT : types.front();
    const std::optional<size_t> leader = op.InputNamed(parameter.type_from);
    if (!leader) continue;
    if (is_given && argument.type != arguments[*leader].type) {
      throw Failure(ACLNN_ERR_PARAM_INVALID,
                    fmt::format("{} is {}, but must have the type of {}, which is {}", op.Label(i),
                                ElementTypeOf(argument.type).name, parameter.type_from,
                                ElementTypeOf(arguments[*leader].type).name));
    }
    argument.type = arguments[*leader].type;
  }
  return {index, arguments};
}

// `earlier` describes the arguments that left only these combinations.
[[noreturn]] void Refuse(const Operator& op, size_t index, const KernelArgument& given,
                         const std::vector<size_t>& combinations, const std::vector<std::string>& earlier) {
  std::set<std::string> types;
  std::set<std::string> formats;
  for (const size_t combination : combinations) {
    for (const ge::DataType type : TypesOf(op.Parameter(index), combination)) {
      types.insert(ElementTypeOf(type).name);
      if (type != given.type) continue;
      for (const ge::Format format : FormatsOf(op.Parameter(index), combination))
        formats.insert(FormatName(format));
    }
  }
  throw Failure(ACLNN_ERR_PARAM_INVALID,
                fmt::format("{} is {}, which is not supported: {}it must be {}", op.Label(index),
                            formats.empty() ? ElementTypeOf(given.type).name : FormatName(given.format),
                            earlier.empty() ? "" : "with " + Join(earlier, " and ") + ", ",
                            fmt::join(formats.empty() ? types : formats, " or ")));
}

}  // namespace

Operator::Operator(const Library& from, const std::string& name) : library(from) {
  const auto definition = library.definitions.find(name);
  if (definition == library.definitions.end())
    throw Failure(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "the project has no OP_ADD for this operator");
  static_cast<Contents&>(*this) = definition->second().pemsim_contents;
  if (const auto separate = library.configs.find(name); separate != library.configs.end()) {
    for (const auto& [soc, make] : separate->second) core.configs.emplace(soc, make());
  }
  for (const std::string_view family : DefaultArchitecture().families) {
    const auto config = core.configs.find(Lowercase(family));
    if (config == core.configs.end() || std::exchange(names_this_chip, true)) continue;
    Override(inputs, config->second.inputs);
    Override(outputs, config->second.outputs);
    settings = config->second.settings;
  }
  if (const auto separate = library.functions.find(name); separate != library.functions.end())
    functions = separate->second;
  if (!functions.tiling) functions.tiling = core.functions.tiling;
  if (!functions.infer_shape) functions.infer_shape = core.functions.infer_shape;
  if (!functions.infer_type) functions.infer_type = core.functions.infer_type;
}

std::optional<size_t> Operator::InputNamed(const std::string& name) const {
  const auto input = std::ranges::find(inputs, name, &OpParamDef::name);
  return input == inputs.end() ? std::nullopt : std::optional(input - inputs.begin());
}

Combination Operator::Choose(const std::vector<KernelArgument>& given) const {
  std::vector<size_t> left = AllCombinations(*this);
  std::vector<std::string> earlier;
  std::map<size_t, int> exact_formats;
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].type == ge::DT_UNDEFINED) continue;
    std::vector<size_t> fitting;
    for (const size_t combination : left) {
      const std::vector<ge::DataType> types = TypesOf(Parameter(i), combination);
      const std::optional<ge::Format> format = FormatFor(Parameter(i), combination, given[i].format);
      if (format && (types.empty() || std::ranges::count(types, given[i].type) > 0))
        fitting.push_back(combination);
      exact_formats[combination] += format == given[i].format ? 1 : 0;
    }
    if (fitting.empty()) Refuse(*this, i, given[i], left, earlier);
    if (fitting != left)
      earlier.push_back(fmt::format("{} as {}", Parameter(i).name, ElementTypeOf(given[i].type).name));
    left = fitting;
  }
  return Completed(*this, std::ranges::max(left, {}, [&](size_t index) { return exact_formats[index]; }),
                   given);
}

std::vector<Combination> Operator::Combinations() const {
  std::vector<Combination> all;
  for (const size_t index : AllCombinations(*this))
    all.push_back(Completed(*this, index, GivenTypes(*this, {})));
  return all;
}

const std::vector<KernelSource>& KernelSourcesOf(const Library& library) {
  static std::mutex mutex;
  static auto& unpacked = *new std::map<const Library*, std::vector<KernelSource>>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = unpacked.try_emplace(&library);
  if (is_new && library.kernel_sources != nullptr) {
    size_t size = 0;
    std::memcpy(&size, library.kernel_sources, sizeof size);
    std::string_view bytes(library.kernel_sources + sizeof size, size);
    Unpack(bytes, entry->second);
  }
  return entry->second;
}

const KernelSource& Operator::Source() const {
  const std::vector<KernelSource>& sources = KernelSourcesOf(library);
  const auto source = std::ranges::find(sources, type, &KernelSource::type);
  if (source == sources.end())
    throw Failure(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "no source in the project defines its kernel");
  return *source;
}

Variant Operator::VariantFor(const Combination& combination, uint64_t key) const {
  const auto first_output = combination.arguments.begin() + std::ssize(inputs);
  Variant variant{
      {combination.arguments.begin(), first_output}, {first_output, combination.arguments.end()}, key};
  for (const auto& [name, describe] : library.tiling_structs) {
    if (name.starts_with(type + "_")) describe(variant.structs);
  }
  for (const std::string& name : {fmt::format("{}_{}", type, key), type}) {
    if (const auto registered = library.tiling_structs.find(name); registered != library.tiling_structs.end())
      registered->second(variant.structs);
  }
  return variant;
}

std::vector<KernelArgument> GivenTypes(const Operator& op, const Call& call) {
  std::vector<KernelArgument> given(op.ParameterCount(), {"", ge::DT_UNDEFINED, ge::FORMAT_ND});
  for (size_t i = 0; i < given.size(); ++i) {
    const Operand* operand = i < op.inputs.size() ? ElementOrNull(call.inputs, i)
                                                  : ElementOrNull(call.outputs, i - op.inputs.size());
    if (operand != nullptr && !operand->tensors.empty())
      given[i] = {"", operand->tensors[0]->type, operand->tensors[0]->storage_format};
  }
  return given;
}

Installation ThisInstallation() { return Installation::OfLibrary(reinterpret_cast<void*>(&AllCombinations)); }

}  // namespace pemsim::aclnn
