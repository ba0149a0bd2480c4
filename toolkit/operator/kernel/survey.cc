#include "toolkit/operator/kernel/survey.h"

#include <fmt/core.h>

#include <array>

#include "graph/types.h"
#include "sim/finding.h"
#include "sim/names.h"
#include "sim/text.h"
#include "toolkit/driver/syntax.h"

namespace pemsim {
namespace {

using aclnn::TemplateParameter;

constexpr std::array<std::string_view, 5> kKindNames = {"kPlain", "kInteger", "kType", "kKernelType",
                                                        "kNotAnArgument"};
constexpr std::array<std::string_view, 6> kKernelTypeNames = {
    "KERNEL_TYPE_AIV_ONLY",    "KERNEL_TYPE_AIC_ONLY",    "KERNEL_TYPE_MIX_AIV_1_0",
    "KERNEL_TYPE_MIX_AIC_1_0", "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2"};

struct Span {
  int64_t begin;
  int64_t end;
};

// Of the call whose name is at `mark`.
std::vector<Span> ArgumentsOf(const Syntax& syntax, int64_t mark) {
  std::vector<Span> arguments;
  const int64_t close = syntax.Closer(mark + 1);
  for (int64_t begin = mark + 2, i = begin; i <= close; ++i) {
    if (syntax[i] == "(") i = syntax.Closer(i) + 1;
    if (syntax[i] != "," && i < close) continue;
    if (i > begin) arguments.push_back({begin, i});
    begin = i + 1;
  }
  return arguments;
}

std::optional<uint64_t> Literal(std::string_view token) {
  if (token == "true" || token == "false") return token == "true";
  if (token.empty() || std::isdigit(static_cast<unsigned char>(token[0])) == 0) return std::nullopt;
  const std::string digits = ReplacedAll(Lowercase(token), "'", "");
  return digits.starts_with("0b") ? std::strtoull(&digits[2], nullptr, 2)
                                  : std::strtoull(digits.c_str(), nullptr, 0);
}

std::optional<uint64_t> Constant(const Syntax& syntax, std::string_view name) {
  for (const ElementType& element : kElementTypes) {
    if (name == fmt::format("C_{}", element.constant)) return element.type;
  }
  for (size_t format = 0; format < std::size(kFormatNames); ++format) {
    if (name == fmt::format("C_FORMAT_{}", kFormatNames[format])) return format;
  }
  for (int64_t i = 0; i < syntax.size(); ++i) {
    if (syntax[i] == name && syntax[i + 1] == "=" && syntax[i + 3] == ";") return Literal(syntax[i + 2]);
  }
  return std::nullopt;
}

// A sum of literals and of constants that are defined as one.
std::optional<uint64_t> Evaluate(const Syntax& syntax, Span span) {
  uint64_t sum = 0;
  for (int64_t i = span.begin; i < span.end; ++i) {
    if (syntax[i] == "(" || syntax[i] == ")" || syntax[i] == "+") continue;
    std::optional<uint64_t> term = Literal(syntax[i]);
    if (!term && IsIdentifier(syntax[i])) term = Constant(syntax, syntax[i]);
    if (!term) return std::nullopt;
    sum += *term;
  }
  return sum;
}

TemplateParameter ReadParameter(const Syntax& syntax, int64_t mark) {
  const std::vector<Span> arguments = ArgumentsOf(syntax, mark);
  TemplateParameter parameter{*FromName<TemplateParameter::Kind>(kKindNames, syntax[arguments.at(0).begin]),
                              std::string(syntax[arguments.at(1).begin])};
  for (size_t i = 2; i < arguments.size(); ++i) {
    const std::optional<uint64_t> value = Evaluate(syntax, arguments[i]);
    if (!value) {
      throw UserError(fmt::format("the template parameter {} has the value {}, which is not a plain number",
                                  parameter.name, syntax.Spelling(arguments[i].begin, arguments[i].end)));
    }
    (i == 2 ? parameter.bits : parameter.values.emplace_back()) = *value;
  }
  if (parameter.kind == TemplateParameter::Kind::kInteger)
    parameter.values = aclnn::ListedValues(parameter.values);
  return parameter;
}

aclnn::TemplateParameters ReadParameters(const Syntax& syntax, int64_t mark) {
  aclnn::TemplateParameters parameters;
  for (const Span argument : ArgumentsOf(syntax, mark)) {
    if (syntax[argument.begin] == "__pemsim_parameter")
      parameters.push_back(ReadParameter(syntax, argument.begin));
  }
  return parameters;
}

class Surveyor {
 public:
  explicit Surveyor(std::string_view text) : syntax_{Tokenize(text).tokens} {}

  Survey Run() && {
    std::string_view outer;  // The outermost namespace.
    for (int64_t i = 0, depth = 0; i < syntax_.size(); ++i) {
      const std::string_view token = syntax_[i];
      depth += token == "{" ? 1 : token == "}" ? -1 : 0;
      if (depth == 0) outer = token == "namespace" ? syntax_[i + 1] : token == "}" ? "" : outer;
      if ((token == "struct" || token == "class") && syntax_[i + 2] == "{") {
        if (depth == 0) survey_.global_structs.emplace(syntax_[i + 1]);
        if (depth == 1 && outer == "optiling") survey_.host_structs.emplace(syntax_[i + 1]);
      }
      if (token.starts_with("__pemsim_")) ReadMark(token, i);
    }
    if (has_computed_key_) survey_.keys.clear();
    if (default_types_.size() == 1) survey_.default_type = *default_types_.begin();
    return std::move(survey_);
  }

 private:
  void ReadMark(std::string_view mark, int64_t i) {
    if (mark == kKernelMark) ReadKernel(i);
    if (mark == "__pemsim_declared") survey_.declared = ReadParameters(syntax_, i);
    if (mark == "__pemsim_selected") survey_.selections.push_back(ReadParameters(syntax_, i));
    if (mark == "__pemsim_own_tiling") survey_.registers_tiling = true;
    if (mark == "__pemsim_default_type") default_types_.insert(TypeBefore(syntax_.Closer(i + 1)));
    if (mark == "__pemsim_key_type") {
      const std::optional<uint64_t> key = Evaluate(syntax_, ArgumentsOf(syntax_, i).at(0));
      if (const auto type = TypeBefore(syntax_.Closer(i + 1)); key && type) survey_.type_of_key[*key] = *type;
    }
    if (mark != "__pemsim_keys") return;
    for (const Span argument : ArgumentsOf(syntax_, i)) {
      const std::optional<uint64_t> key = Evaluate(syntax_, argument);
      has_computed_key_ |= !key;
      if (key) survey_.keys.insert(*key);
    }
  }

  std::optional<KernelType> TypeBefore(int64_t close) const {
    return FromName<KernelType>(kKernelTypeNames, syntax_[close - 1]);
  }

  void ReadKernel(int64_t mark) {
    if (const std::optional<KernelSyntax> kernel = syntax_.KernelAt(mark))
      survey_.kernels[std::string(kernel->identifier)] = kernel->is_template;
  }

  Syntax syntax_;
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
#define REGISTER_TILING_DEFAULT(...) __pemsim_own_tiling
#define REGISTER_NONE_TILING __pemsim_own_tiling
)";

Survey SurveyKernel(std::string_view preprocessed) { return Surveyor(preprocessed).Run(); }

}  // namespace pemsim
