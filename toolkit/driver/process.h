// Running other programs. No shell is involved, so arguments are passed as they are.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace pemsim {

struct Command {
  std::vector<std::string> arguments;              // The first is looked for on PATH unless it has a slash.
  std::map<std::string, std::string> environment;  // Laid over this process's.
  std::string folder;                              // Where it runs; empty for this process's.

  Command& Add(const std::vector<std::string>& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
    return *this;
  }
};

struct Termination {
  int exit_code = 0;
  int signal = 0;      // The one that killed it, if any.
  std::string output;  // Both streams, if they were captured.

  bool ok() const { return exit_code == 0 && signal == 0; }
};

// These throw UserError if the program cannot be started.
Termination RunCaptured(const Command& command);

// With this process's streams. A signal to stop goes to the program, and this process lives on to report.
Termination RunInForeground(const Command& command);

}  // namespace pemsim
