#include "experiments/operator_run.h"

#include <span>

#include "sim/finding.h"
#include "toolkit/operator/project/build.h"

namespace pemsim {
namespace {

std::span<const std::string> WithoutPemsim(const std::vector<std::string>& command) {
  return std::span(command).subspan(
      !command.empty() && std::filesystem::path(command[0]).filename() == "pemsim" ? 1 : 0);
}

}  // namespace

bool IsOperatorRun(const std::vector<std::string>& command) {
  const std::span<const std::string> words = WithoutPemsim(command);
  return words.size() >= 2 && words[0] == "op" && words[1] == "run";
}

std::vector<std::string> OperatorCommandLine(const Installation& installation,
                                             const std::vector<std::string>& command,
                                             std::vector<std::string> compiler_flags,
                                             const std::filesystem::path& scratch) {
  const std::span<const std::string> words = WithoutPemsim(command).subspan(2);
  if (words.empty() || words[0].starts_with('-')) throw UserError("op run needs the project's folder first");
  compiler_flags.emplace_back("-g");
  std::vector<std::string> line = {installation.OperatorRunner(), "run",
                                   CachedOperatorLibrary(installation, words[0], compiler_flags, scratch)};
  line.insert(line.end(), words.begin() + 1, words.end());
  return line;
}

}  // namespace pemsim
