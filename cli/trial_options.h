// Options of the commands that make many runs.
#pragma once

#include "cli/shared_options.h"
#include "experiments/trials/case.h"
#include "experiments/trials/runner.h"

namespace pemsim {

// A case from the command line.
struct CaseOptions {
  RunOptions run;
  Case one;
  std::optional<int64_t> timeout;

  // Files that the arguments name by a relative path are inputs too. Throws UserError if there is no program.
  Case ToCase() const;
};

// It ends with the program, so declare it last.
void AddCaseOptions(Parser& parser, CaseOptions& options);
void AddRunnerOptions(Parser& parser, RunnerOptions& options);

}  // namespace pemsim
