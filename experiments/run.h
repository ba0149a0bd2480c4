// Runs a program on the simulator and gathers what its launches did.
#pragma once

#include <string>
#include <vector>

#include "profiler/report/report.h"
#include "runtime/run_folder.h"
#include "toolkit/driver/installation.h"

namespace pemsim {

struct RunRequest {
  RunSettings settings;
  std::vector<std::string> command;         // A program or a source file, then its arguments.
  std::vector<std::string> compiler_flags;  // For a source file.
};

struct RunOutcome {
  Report report;                     // With whatever ran, however the program ended.
  std::string failure;               // How the program failed by itself, if it did.
  std::vector<std::string> skipped;  // Kernels with launches that were not chosen for profiling.
};

// Throws UserError if the source does not compile, or the program cannot be started.
RunOutcome RunProgram(const Installation& installation, const RunRequest& request);

}  // namespace pemsim
