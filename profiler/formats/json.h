// The --json summary. docs/reports.md describes its fields.
#pragma once

#include <string>

#include "profiler/report/report.h"

namespace pemsim {

std::string ToJson(const Report& report);

}  // namespace pemsim
