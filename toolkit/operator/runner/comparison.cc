#include "toolkit/operator/runner/comparison.h"

#include <fmt/core.h>

#include <cmath>

#include "pemsim/aclnn/type_rules.h"
#include "sim/text.h"

namespace pemsim {
namespace {

double DefaultTolerance(ge::DataType type) {
  if (type == ge::DT_BF16) return 8e-3;
  return type == ge::DT_FLOAT16 ? 1e-3 : op::IsFloatingType(type) ? 1e-4 : 0;
}

std::string Position(const gert::Shape& shape, int64_t index) {
  gert::Shape position = shape;
  for (size_t i = shape.GetDimNum(); i-- > 0; index /= shape[i]) position[i] = index % shape[i];
  return aclnn::Bracketed(position);
}

}  // namespace

Verdict Compare(const HostArray& actual, const HostArray& expected, const Tolerance& tolerance) {
  const ge::DataType type = PartType(actual.type);
  const int64_t parts = type == actual.type ? 1 : 2;
  const double relative = tolerance.relative.value_or(DefaultTolerance(type));
  const double absolute = tolerance.absolute.value_or(DefaultTolerance(type));
  const int64_t count = actual.shape.GetShapeSize() * parts;
  int64_t wrong = 0;
  aclnn::Number largest = 0;
  std::string first;
  for (int64_t i = 0; i < count; ++i) {
    const aclnn::Number value = aclnn::LoadElement(type, actual.bytes.data(), i);
    const aclnn::Number wanted = aclnn::LoadElement(PartType(expected.type), expected.bytes.data(), i);
    if (value == wanted || (std::isnan(value) && std::isnan(wanted))) continue;
    const aclnn::Number error = std::abs(value - wanted);
    largest = std::max(largest, error);
    if ((std::isfinite(error) && error <= absolute + relative * std::abs(wanted)) || wrong++ > 0) continue;
    first = fmt::format("{} is {:.9g}, not {:.9g}", Position(actual.shape, i / parts), value, wanted);
  }
  const std::string errors =
      fmt::format("largest error {:.3g}; rtol {}, atol {}", largest, relative, absolute);
  if (wrong == 0) return {true, errors};
  return {false, fmt::format("{} of {} values are wrong, and the first, {}; {}", Grouped(wrong),
                             Grouped(count), first, errors)};
}

}  // namespace pemsim
