// `pemsim diff`: two saved reports, compared.
#pragma once

#include <optional>
#include <string>

#include "profiler/report/report.h"

namespace pemsim {

struct DiffOptions {
  std::optional<double> max_regression;  // In percent, for each kernel and for all together.
  std::optional<int64_t> lines;          // To show of each kernel.
  std::string json;
};

// Prints the differences. With a limit, a NEW that failed or lacks a launch does not pass either.
ExitStatus DiffReports(const Report& base, const Report& now, const DiffOptions& options);

}  // namespace pemsim
