// `op run DIR ...` as a program: it may stand wherever a command does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolkit/driver/installation.h"

namespace pemsim {

// Whether the command starts with `op run` or `pemsim op run`.
bool IsOperatorRun(const std::vector<std::string>& command);

// Builds the project if need be, and returns the command line that runs its operator. That exits with
// kBadUsage if it refuses its arguments. `scratch` must outlive the run. Throws UserError.
std::vector<std::string> OperatorCommandLine(const Installation& installation,
                                             const std::vector<std::string>& command,
                                             std::vector<std::string> compiler_flags,
                                             const std::filesystem::path& scratch);

}  // namespace pemsim
