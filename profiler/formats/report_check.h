// A report file may come from anyone, and views trust what they are given.
#pragma once

#include "profiler/report/report.h"

namespace pemsim {

// Throws UserError unless `holds`.
void RequireConsistent(bool holds);

// Throws UserError if an index points nowhere, or a size could not be.
void CheckReport(Report& report);

}  // namespace pemsim
