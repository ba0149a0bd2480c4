// Keeps one finding of each kind for each source line, however many instructions, blocks and launches it has.
#pragma once

#include "profiler/report/report.h"

namespace pemsim {

// The finding's sites must be the report's. Errors come before warnings.
void MergeFinding(Report& report, Finding finding, int64_t launch);

}  // namespace pemsim
