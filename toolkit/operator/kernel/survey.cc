#include "toolkit/operator/kernel/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/finding.h"
#include "sim/names.h"
#include "support/text.h"
#include "toolkit/driver/tokens.h"

namespace pemsim {
namespace {

using aclnn::TemplateParameter;

constexpr std::array<std::string_view, 5> kKindNames = {"kPlain", "kInteger", "kType", "kKernelType",
                                                        "kNotAnArgument"};
constexpr std::array<std::string_view, 6> kKernelTypeNames = {
    "KERNEL_TYPE_AIV_ONLY",    "KERNEL_TYPE_AIC_ONLY",    "KERNEL_TYPE_MIX_AIV_1_0",
    "KERNEL_TYPE_MIX_AIC_1_0", "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2"};

constexpr std::string_view kValuePrefix = "__pemsim_value_";

// A mark that a macro has left, such as __pemsim_keys(1, 2).
struct Mark {
  std::string_view name;
  std::vector<std::string> arguments;
  int64_t begin;
  int64_t end;
};

std::vector<Mark> MarksIn(const Tokens& tokens) {
  constexpr std::array<std::string_view, 7> kNames = {
      "__pemsim_declared",     "__pemsim_selected", "__pemsim_parameter", "__pemsim_own_tiling",
      "__pemsim_default_type", "__pemsim_key_type", "__pemsim_keys"};
  std::vector<Mark> marks;
  for (int64_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].starts_with("__pemsim_") || std::ranges::count(kNames, tokens[at]) == 0) continue;
    Mark& mark = marks.emplace_back(Mark{tokens[at], {}, at, tokens.Closer(at + 1)});
    for (int64_t begin = at + 2, i = begin; i <= mark.end; i = i < mark.end ? tokens.Closer(i) + 1 : i + 1) {
      if (tokens[i] != "," && i < mark.end) continue;
      if (i > begin) mark.arguments.push_back(tokens.Spelling(begin, i));
      begin = i + 1;
    }
  }
  return marks;
}

// The marks are no C++, so they give way to something that may stand where they do.
std::string WithoutMarks(std::string text, const Tokens& tokens, const std::vector<Mark>& marks,
                         const char* original) {
  int64_t done = -1;
  for (const Mark& mark : marks) {
    if (mark.begin < done || mark.end >= tokens.size()) continue;
    done = mark.end;
    const auto first = text.begin() + (tokens[mark.begin].begin() - original);
    const auto last = text.begin() + (tokens[mark.end].end() - original);
    std::fill(first, last, ' ');
    if (mark.name == "__pemsim_keys") *first = '0';
  }
  return text;
}

class Surveyor {
 public:
  Surveyor(const Toolchain& tools, const std::string& text)
      : tokens_(Tokenize(text)), marks_(MarksIn(tokens_)) {
    // The compiler works each argument out, as a constant at the end of the source.
    std::vector<std::string> expressions;
    std::string constants;
    for (const Mark& mark : marks_) {
      if (mark.name != "__pemsim_parameter" && mark.name != "__pemsim_keys" &&
          mark.name != "__pemsim_key_type")
        continue;
      for (size_t i = mark.name == "__pemsim_parameter" ? 2 : 0; i < mark.arguments.size(); ++i) {
        if (!values_.try_emplace(mark.arguments[i]).second) continue;
        constants += fmt::format("\nconst unsigned long long {}{} = (unsigned long long)({});", kValuePrefix,
                                 expressions.size(), mark.arguments[i]);
        expressions.push_back(mark.arguments[i]);
      }
    }
    const SourceSurvey found =
        tools.Survey(WithoutMarks(text, tokens_, marks_, text.data()) + constants + "\n", CoreKind::kVector);
    for (const auto& [name, value] : found.constants) {
      if (name.starts_with(kValuePrefix))
        values_[expressions.at(std::stoul(name.substr(kValuePrefix.size())))] = value;
    }
    for (const KernelSignature& kernel : found.kernels) survey_.kernels[kernel.name] = kernel.is_template;
    constexpr std::string_view kHostScope = "optiling::";
    for (const std::string& name : found.structs) {
      if (name.starts_with(kHostScope)) survey_.host_structs.insert(name.substr(kHostScope.size()));
      if (name.find("::") == std::string::npos) survey_.global_structs.insert(name);
    }
  }

  Survey Run() && {
    for (const Mark& mark : marks_) Read(mark);
    if (has_computed_key_) survey_.keys.clear();
    if (default_types_.size() == 1) survey_.default_type = *default_types_.begin();
    return std::move(survey_);
  }

 private:
  void Read(const Mark& mark) {
    if (mark.name == "__pemsim_declared") survey_.declared = ParametersIn(mark);
    if (mark.name == "__pemsim_selected") survey_.selections.push_back(ParametersIn(mark));
    if (mark.name == "__pemsim_own_tiling") survey_.registers_tiling = true;
    if (mark.name == "__pemsim_default_type") default_types_.insert(TypeIn(mark));
    if (mark.name == "__pemsim_key_type") {
      const std::optional<uint64_t> key = values_.at(mark.arguments.at(0));
      if (const auto type = TypeIn(mark); key && type) survey_.type_of_key[*key] = *type;
    }
    if (mark.name != "__pemsim_keys") return;
    for (const std::string& argument : mark.arguments) {
      const std::optional<uint64_t> key = values_.at(argument);
      has_computed_key_ |= !key;
      if (key) survey_.keys.insert(*key);
    }
  }

  std::optional<KernelType> TypeIn(const Mark& mark) const {
    return FromName<KernelType>(kKernelTypeNames, tokens_[mark.end - 1]);
  }

  TemplateParameter ParameterOf(const Mark& mark, bool is_selection) const {
    TemplateParameter parameter{*FromName<TemplateParameter::Kind>(kKindNames, mark.arguments.at(0)),
                                mark.arguments.at(1)};
    for (size_t i = 2; i < mark.arguments.size(); ++i) {
      const std::optional<uint64_t> value = values_.at(mark.arguments[i]);
      // Selections ship with names that are declared nowhere, and which no key can then have.
      if (!value && is_selection) continue;
      if (!value) {
        throw UserError(
            fmt::format("the template parameter {} has the value {}, which is not a global constant",
                        parameter.name, mark.arguments[i]));
      }
      (i == 2 ? parameter.bits : parameter.values.emplace_back()) = *value;
    }
    if (parameter.kind == TemplateParameter::Kind::kInteger)
      parameter.values = aclnn::ListedValues(parameter.values);
    return parameter;
  }

  // Marks within a mark follow it.
  aclnn::TemplateParameters ParametersIn(const Mark& list) const {
    aclnn::TemplateParameters parameters;
    for (const Mark* mark = &list + 1; mark != marks_.data() + marks_.size() && mark->begin < list.end;
         ++mark) {
      if (mark->name == "__pemsim_parameter")
        parameters.push_back(ParameterOf(*mark, list.name == "__pemsim_selected"));
    }
    return parameters;
  }

  Tokens tokens_;
  std::vector<Mark> marks_;
  std::map<std::string, std::optional<uint64_t>> values_;  // Of the marks' arguments.
  Survey survey_;
  std::set<std::optional<KernelType>> default_types_;
  bool has_computed_key_ = false;
};

}  // namespace

const std::string_view kSurveyMacros = R"(
#define TILING_KEY_IS(...) __pemsim_keys(__VA_ARGS__)
#define TILING_KEY_LIST TILING_KEY_IS
#define KERNEL_TASK_TYPE(...) __pemsim_key_type(__VA_ARGS__)
#define KERNEL_TASK_TYPE_DEFAULT(...) __pemsim_default_type(__VA_ARGS__)
#define REGISTER_TILING_DEFAULT(...) __pemsim_own_tiling()
#define REGISTER_NONE_TILING __pemsim_own_tiling()
)";

Survey SurveyKernel(const Toolchain& tools, const std::string& preprocessed) {
  return Surveyor(tools, preprocessed).Run();
}

}  // namespace pemsim
