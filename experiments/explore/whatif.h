// `pemsim whatif`: what would make a program faster, found by simulating it with each thing relaxed.
#pragma once

#include "experiments/trials/case.h"
#include "experiments/trials/runner.h"

namespace pemsim {

struct WhatIfOptions {
  Case subject;
  std::vector<std::string> keys;   // Only these; by default, all but the clock and the structural ones.
  std::vector<std::string> edits;  // SECTION.key=VALUE to try, in the place of the rankings.
  std::string json;
  RunnerOptions runner;
};

// Throws UserError.
ExitStatus WhatIf(const Installation& installation, const WhatIfOptions& options);

}  // namespace pemsim
