#include "toolkit/operator/runner/request.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "sim/names.h"

namespace pemsim {
namespace {

using aclnn::AttributeType;

constexpr std::array<std::string_view, 8> kAttributeTypeNames = {
    "an integer",         "a number",          "true or false",      "text",
    "a list of integers", "a list of numbers", "a list of booleans", "a list of lists of integers"};

// The index of the parameter that `word` names, which is then taken off it.
template <class Definitions>
std::optional<size_t> TakeName(const Definitions& definitions, const std::string& role,
                               std::string_view& word) {
  const size_t length = word.find_first_of("=:[/.");
  if (length == 0 || length == std::string_view::npos || word[length] != '=') return std::nullopt;
  const std::string_view name = word.substr(0, length);
  word.remove_prefix(length + 1);
  std::vector<std::string> names;
  names.reserve(definitions.size());
  for (const auto& definition : definitions) names.push_back(definition.name);
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, LooseName(name), LooseName);
  if (found != names.end()) return found - names.begin();
  throw UserError(fmt::format("it has no {} called {}{}", role, name,
                              names.empty() ? "" : ", only " + Join(names, ", ")));
}

aclnn::AttributeValue ParseAttribute(AttributeType type, std::string_view text) {
  aclnn::AttributeValue value;
  if (type == AttributeType::kString) return {.text = std::string(text)};
  if (type == AttributeType::kListListInt) {
    for (const std::string_view list : Split(text, ']')) {
      if (list.find('[') == std::string_view::npos) continue;
      const std::vector<aclnn::Number> numbers = ParseNumbers(list.substr(list.rfind('[') + 1));
      value.lists.emplace_back(numbers.begin(), numbers.end());
    }
    return value;
  }
  value.numbers = ParseNumbers(text);
  const auto fits = [type](aclnn::Number number) {
    if (type == AttributeType::kBool || type == AttributeType::kListBool) return number == 0 || number == 1;
    const bool is_integer = number == std::floor(number) && number >= INT64_MIN && number <= INT64_MAX;
    return is_integer || type == AttributeType::kFloat || type == AttributeType::kListFloat;
  };
  if (!std::ranges::all_of(value.numbers, fits) ||
      (type < AttributeType::kString && value.numbers.size() != 1))
    throw UserError(fmt::format("'{}' is not {}", text, kAttributeTypeNames[Index(type)]));
  return value;
}

// Its type is what the value looks like.
aclnn::GivenAttribute UndeclaredAttribute(std::string_view word) {
  const std::string text(word.substr(word.find('=') + 1));
  if (text == "true" || text == "false") return text == "true";
  if (text.empty() || std::string_view("+-.0123456789").find(text[0]) == std::string_view::npos) return text;
  const AttributeType type =
      text.find_first_of(".eE") == std::string::npos ? AttributeType::kInt : AttributeType::kFloat;
  aclnn::GivenAttribute given = ParseAttribute(type, text);
  given.own_type = type;
  return given;
}

double NotNegative(const std::string& option, const std::string& text) {
  const std::vector<aclnn::Number> numbers = Concerning(option, [&] { return ParseNumbers(text); });
  if (numbers.size() != 1 || !(numbers[0] >= 0))
    throw UserError(fmt::format("{} must be a number from 0 up", option));
  return static_cast<double>(numbers[0]);
}

int64_t LaunchCount(const std::string& text) {
  constexpr double kMost = 1'000'000;
  const double count = NotNegative("--repeat", text);
  if (count < 1 || count > kMost || count != std::floor(count))
    throw UserError("--repeat must be an integer from 1 to 1,000,000");
  return static_cast<int64_t>(count);
}

}  // namespace

Request::Request(std::span<const std::string> arguments) {
  const std::map<std::string, std::function<void(const std::string&)>> options = {
      {"--op", [&](const std::string& value) { op = value; }},
      {"--input", [&](const std::string& value) { inputs.push_back(value); }},
      {"--output", [&](const std::string& value) { outputs.push_back(value); }},
      {"--expect", [&](const std::string& value) { expected.push_back(value); }},
      {"--attr", [&](const std::string& value) { attributes.push_back(value); }},
      {"--save", [&](const std::string& value) { save_folder = value; }},
      {"--repeat", [&](const std::string& value) { launches = LaunchCount(value); }},
      {"--rtol", [&](const std::string& value) { tolerance.relative = NotNegative("--rtol", value); }},
      {"--atol", [&](const std::string& value) { tolerance.absolute = NotNegative("--atol", value); }},
      {"--seed",
       [&](const std::string& value) { seed = static_cast<uint64_t>(NotNegative("--seed", value)); }}};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string name = word.substr(0, word.find('='));
    if (!options.contains(name))
      throw UserError(fmt::format("op run does not take {} after the project's folder", name));
    if (name == word && ++i == arguments.size()) throw UserError(fmt::format("{} needs a value", name));
    options.at(name)(name == word ? arguments[i] : word.substr(name.size() + 1));
  }
}

std::string Request::OperatorIn(const aclnn::Library& library) const {
  std::vector<std::string> types;
  for (const auto& [type, make] : library.definitions) {
    if (LooseName(type) == LooseName(op) || (op.empty() && library.definitions.size() == 1)) return type;
    types.push_back(type);
  }
  throw UserError(fmt::format("--op must name one of the project's operators: {}", Join(types, ", ")));
}

std::vector<std::vector<TensorSpec>> AssignTensors(const std::deque<ops::OpParamDef>& parameters,
                                                   const std::string& role,
                                                   const std::vector<std::string>& words) {
  std::vector<std::vector<TensorSpec>> specs(parameters.size());
  for (std::string_view word : words) {
    const size_t unused = std::ranges::find_if(specs, &std::vector<TensorSpec>::empty) - specs.begin();
    const size_t index = TakeName(parameters, role, word).value_or(unused);
    if (index == specs.size())
      throw UserError(fmt::format("it has only {}", Counted(std::ssize(specs), role)));
    Concerning(role + " " + parameters[index].name, [&] {
      if (!specs[index].empty() && parameters[index].option != ops::DYNAMIC)
        throw UserError("it is given twice");
      specs[index].emplace_back(word);
    });
  }
  return specs;
}

std::vector<aclnn::GivenAttribute> AssignAttributes(const aclnn::Operator& op,
                                                    const std::vector<std::string>& words) {
  std::vector<aclnn::GivenAttribute> given(op.attributes.size());
  if (op.attributes.empty() && !words.empty()) {
    fmt::print(stderr, "pemsim: note: {} declares no attributes, so these are passed in the order given\n",
               op.type);
  }
  for (std::string_view word : words) {
    if (op.attributes.empty()) {
      given.push_back(UndeclaredAttribute(word));
      continue;
    }
    const std::optional<size_t> index = TakeName(op.attributes, "attribute", word);
    if (!index) throw UserError(fmt::format("--attr takes NAME=VALUE, not {}", word));
    const ops::OpAttrDef& attribute = op.attributes[*index];
    given[*index] =
        Concerning("attribute " + attribute.name, [&] { return ParseAttribute(attribute.type, word); });
  }
  return given;
}

std::string Usage(const aclnn::Operator& op) {
  std::string text = op.type + " takes:";
  for (const ops::OpParamDef& input : op.inputs) {
    std::set<std::string> types;
    for (const ge::DataType type : input.types) types.insert(ElementTypeOf(type).name);
    if (!input.type_from.empty()) types = {"the type of " + input.type_from};
    text += fmt::format("\n  --input {}=TYPE[SHAPE]  {}{}", input.name, fmt::join(types, ", "),
                        input.option == ops::OPTIONAL  ? "; optional"
                        : input.option == ops::DYNAMIC ? "; may repeat"
                                                       : "");
  }
  for (const ops::OpAttrDef& attribute : op.attributes) {
    text +=
        fmt::format("\n  --attr {}=VALUE  {}{}", attribute.name, kAttributeTypeNames[Index(attribute.type)],
                    attribute.required && !attribute.default_value ? "" : "; optional");
  }
  return text;
}

}  // namespace pemsim
