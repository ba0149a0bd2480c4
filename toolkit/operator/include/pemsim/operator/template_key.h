// How a kernel's template arguments are packed into its tiling key: each in its own bits, from the lowest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace pemsim::aclnn {

// ASCENDC_TPL_UI_RANGE, _LIST and _MIX.
enum class ValueListing : uint8_t { kRanges, kList, kRangesThenList };

// A declaration, or what one selection allows of it.
struct TemplateParameter {
  // A kInteger is stored as its place among the values, and the others as they are.
  enum class Kind : uint8_t { kPlain, kInteger, kType, kKernelType, kNotAnArgument };

  bool Allows(uint64_t value) const { return std::count(values.begin(), values.end(), value) > 0; }

  Kind kind;
  std::string name;
  uint64_t bits;
  std::vector<uint64_t> values;
};

using TemplateParameters = std::vector<TemplateParameter>;

// ASCENDC_TPL_INPUT(i) and ASCENDC_TPL_OUTPUT(i) are these plus i.
constexpr uint64_t kTypeOfInput = 1000, kTypeOfOutput = 2000;

// `numbers` starts with the listing. Ranges come as their count, then each one's first and last value.
inline std::vector<uint64_t> ListedValues(const std::vector<uint64_t>& numbers) {
  std::vector<uint64_t> values;
  size_t next = 1;
  if (numbers.size() > 1 && static_cast<ValueListing>(numbers[0]) != ValueListing::kList) {
    for (next = 2; next + 1 < numbers.size() && next / 2 <= numbers[1]; next += 2) {
      for (uint64_t value = numbers[next]; value <= numbers[next + 1]; ++value) values.push_back(value);
    }
  }
  for (; next < numbers.size(); ++next) values.push_back(numbers[next]);
  return values;
}

inline bool Selects(const TemplateParameters& selection, const TemplateParameters& declared,
                    const std::vector<uint64_t>& arguments) {
  for (size_t i = 0; i < declared.size(); ++i) {
    for (const TemplateParameter& allowed : selection) {
      const bool follows_tensor = !allowed.values.empty() && allowed.values.back() >= kTypeOfInput &&
                                  allowed.kind == TemplateParameter::Kind::kType;
      if (allowed.name == declared[i].name && !follows_tensor && !allowed.Allows(arguments[i])) return false;
    }
  }
  return true;
}

inline uint64_t EncodeTemplateKey(const TemplateParameters& declared,
                                  const std::vector<uint64_t>& arguments) {
  uint64_t key = 0;
  for (size_t i = declared.size(); i-- > 0;) {
    const std::vector<uint64_t>& values = declared[i].values;
    key = key << declared[i].bits % 64 |
          (declared[i].kind == TemplateParameter::Kind::kInteger
               ? std::find(values.begin(), values.end(), arguments[i]) - values.begin()
               : arguments[i]);
  }
  return key;
}

// Empty if the key stands for no arguments.
inline std::vector<uint64_t> DecodeTemplateKey(const TemplateParameters& declared, uint64_t key) {
  std::vector<uint64_t> arguments;
  for (const TemplateParameter& parameter : declared) {
    const uint64_t rest = parameter.bits < 64 ? key >> parameter.bits : 0;
    const uint64_t field = key - (rest << parameter.bits % 64);
    const bool is_place = parameter.kind == TemplateParameter::Kind::kInteger;
    if (is_place && field >= parameter.values.size()) return {};
    arguments.push_back(is_place ? parameter.values[field] : field);
    key = rest;
  }
  return key == 0 ? arguments : std::vector<uint64_t>();
}

}  // namespace pemsim::aclnn
