// Gives a report's findings the severity that the user has asked for.
#pragma once

#include "profiler/report/report.h"
#include "sim/finding_policy.h"

namespace pemsim {

// An allowed finding becomes a warning, and with `werror` every other one an error. A fault that stopped its
// launch cannot be allowed. Returns the allowances that fit no finding.
std::vector<Allowance> ApplyPolicy(const FindingPolicy& policy, Report& report);

// For a program that has succeeded: drops the findings that only say what may have made one fail.
void DropHints(Report& report);

}  // namespace pemsim
