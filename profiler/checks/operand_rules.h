// Checks the rules of isa/rules.def that one instruction's operands decide.
#pragma once

#include "profiler/checks/context.h"

namespace pemsim {

void CheckOperands(const CheckedCore& core, const IssueEvent& event);

}  // namespace pemsim
