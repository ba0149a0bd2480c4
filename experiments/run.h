// Runs a program on the simulator and gathers what its launches did.
#pragma once

#include <string>
#include <vector>

#include "profiler/report/report.h"
#include "runtime/run_folder.h"
#include "toolkit/driver/installation.h"
#include "toolkit/driver/process.h"

namespace pemsim {

struct RunRequest {
  RunSettings settings;
  std::vector<std::string> command;         // A program or a source file, then its arguments.
  std::vector<std::string> compiler_flags;  // For a source file.
};

struct RunOutcome {
  Report report;        // With whatever ran, however the program ended.
  std::string failure;  // How the program failed by itself, if it did.
};

// The program that the request names. A source file is compiled, into `folder` if the cache cannot take it.
std::string ExecutableOf(const Installation& installation, const RunRequest& request,
                         const std::filesystem::path& folder);

// The request's command with its program built, whether from a source or from an operator project.
std::vector<std::string> CommandLine(const Installation& installation, const RunRequest& request,
                                     const std::filesystem::path& folder);

// "the program exited with status 7".
std::string DescribeFailure(const Termination& termination);

// The command whose launches will be spooled in `folder`.
Command PrepareRun(const Installation& installation, const RunRequest& request,
                   const std::filesystem::path& folder);

// Whether standard error is a terminal that can take a progress line back.
bool CanShowProgress();

// Throws UserError if the source does not compile, or the program cannot be started.
RunOutcome RunProgram(const Installation& installation, const RunRequest& request);

}  // namespace pemsim
