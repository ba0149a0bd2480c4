// The shell commands of a suite or a sweep.
#pragma once

#include <string>
#include <vector>

#include "toolkit/process/process.h"

namespace pemsim {

// As a CI step does, it ends at the first line that fails, and any part of a pipe fails the pipe.
std::vector<std::string> ShellWords(const std::string& script);

// One script, in which each of these must succeed.
std::string ScriptOfSteps(const std::vector<std::string>& steps);

// As one word for the shell.
std::string ShellQuoted(const std::string& word);

// What must stand in the place of `length` characters at `at` in a script, for the shell to take `value` for
// plain text there. It may refer to a variable, which it adds as NAME=VALUE. Throws UserError.
std::string ShellText(const std::string& script, size_t at, size_t length, const std::string& value,
                      std::vector<std::string>& variables);

// Whatever in a script may be a file's name: its words, and all that it has between quotes.
std::vector<std::string> PossibleNames(const std::string& script);

}  // namespace pemsim
