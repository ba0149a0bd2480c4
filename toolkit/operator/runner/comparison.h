// Compares an output with what was expected.
#pragma once

#include <optional>
#include <string>

#include "toolkit/operator/runner/npy.h"

namespace pemsim {

// An element may be off by `absolute` plus `relative` times the expected value. The defaults go by the
// output's type.
struct Tolerance {
  std::optional<double> relative, absolute;
};

struct Verdict {
  bool matches;
  std::string details;
};

// The two have the same number of elements, and may differ in type. NaN matches NaN.
Verdict Compare(const HostArray& actual, const HostArray& expected, const Tolerance& tolerance);

}  // namespace pemsim
