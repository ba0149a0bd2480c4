// The --html page: one file that holds its data, its script and its style.
#pragma once

#include <string>

#include "profiler/report/report.h"

namespace pemsim {

// `baseline` may be null. Where the launches would make the page too large, it has the longest of each kernel
// and then the earliest, and says so.
std::string ToHtml(const Report& report, const Report* baseline);

}  // namespace pemsim
