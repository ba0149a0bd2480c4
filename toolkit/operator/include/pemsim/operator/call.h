// Adds one use of a project's operator to an executor. Generated and hand-written aclnn calls both end here.
#pragma once

#include "library.h"
#include "pemsim/aclnn/executor.h"

namespace pemsim::aclnn {

// The tensors of one declared input or output: none if it is absent, and any number for a list.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(std::nullptr_t = nullptr) {}
  Operand(const aclTensor* tensor) : tensors(tensor == nullptr ? 0 : 1, tensor) {}
  Operand(const aclTensorList* list) {
    if (list != nullptr)
      std::copy_if(list->begin(), list->end(), std::back_inserter(tensors), [](auto* t) { return t; });
  }
  // NOLINTEND(google-explicit-constructor)

  std::vector<const aclTensor*> tensors;
};

// Empty where the default is meant.
struct GivenAttribute : std::optional<AttributeValue> {
  GivenAttribute() = default;
  template <class T>
  GivenAttribute(const T& given) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_pointer_v<T>) {
      if (given == nullptr) return;
    }
    if constexpr (std::is_same_v<T, AttributeValue>) {
      emplace(given);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      emplace().numbers = {static_cast<Number>(given)};
      own_type = std::is_same_v<T, bool>       ? AttributeType::kBool
                 : std::is_floating_point_v<T> ? AttributeType::kFloat
                                               : AttributeType::kInt;
    } else if constexpr (std::is_null_pointer_v<T>) {
      reset();
    } else if constexpr (std::is_convertible_v<T, std::string>) {
      emplace().text = given;
      own_type = AttributeType::kString;
    } else if constexpr (std::is_convertible_v<T, const aclScalar*>) {
      emplace().numbers = {given->template To<Number>()};
    } else if constexpr (std::is_pointer_v<T>) {
      emplace(AttributeValue::List(*given));
    } else {
      emplace(AttributeValue::List(given));
    }
  }

  // For an operator whose definition leaves its attributes out.
  std::optional<AttributeType> own_type;
};

// In the order of the definition. Whatever is left out at the end is absent.
struct Call {
  Call Inputs(std::initializer_list<Operand> given) && { return With(inputs, given); }
  Call Outputs(std::initializer_list<Operand> given) && { return With(outputs, given); }
  Call Attributes(std::initializer_list<GivenAttribute> given) && { return With(attributes, given); }

  template <class T>
  Call With(std::vector<T>& list, std::initializer_list<T> given) {
    list = given;
    return std::move(*this);
  }

  std::vector<Operand> inputs, outputs;
  std::vector<GivenAttribute> attributes;
};

// Runs the operator's tiling, compiles the kernel for it if need be, and adds the launch.
aclnnStatus AddOperator(const Library& library, const char* type, const Call& call, aclOpExecutor* executor);
// Sets the shapes of the outputs.
aclnnStatus InferOperatorShapes(const Library& library, const char* type, const Call& call);

template <class... Parts>
Call Merged(const Parts&... parts) {
  Call call;
  for (const Call& part : {parts...}) {
    call.inputs.insert(call.inputs.end(), part.inputs.begin(), part.inputs.end());
    call.outputs.insert(call.outputs.end(), part.outputs.begin(), part.outputs.end());
    call.attributes.insert(call.attributes.end(), part.attributes.begin(), part.attributes.end());
  }
  return call;
}

}  // namespace pemsim::aclnn
