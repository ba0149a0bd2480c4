// The value of an operator's attribute.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace pemsim::aclnn {

enum class AttributeType : uint8_t {
  kInt,
  kFloat,
  kBool,
  kString,
  kListInt,
  kListFloat,
  kListBool,
  kListListInt
};

// The declared type says which part is meant.
struct AttributeValue {
  template <class Numbers>
  static AttributeValue List(const Numbers& list) {
    return {{std::begin(list), std::end(list)}};
  }

  std::vector<long double> numbers;
  std::string text;
  std::vector<std::vector<int64_t>> lists;
};

}  // namespace pemsim::aclnn
