// Findings, laid out as a compiler lays out its diagnostics.
#pragma once

#include <string>

#include "profiler/views/terminal.h"

namespace pemsim {

std::string FormatFindings(const Report& report, const Terminal& terminal);

}  // namespace pemsim
