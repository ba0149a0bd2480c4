#include "experiments/trials/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "config/config.h"
#include "config/describe.h"
#include "experiments/program.h"
#include "profiler/views/terminal.h"

namespace pemsim {

ptrdiff_t ProgramWords(const std::vector<std::string>& command) {
  return IsOperatorRun(command) ? std::min<ptrdiff_t>(command.front() == "op" ? 3 : 4, std::ssize(command))
                                : 1;
}

bool IsSystemFile(std::string_view path) {
  return !path.starts_with('/') || path.starts_with("/lib") || path.starts_with("/bin/") ||
         path.starts_with("/usr/lib") || path.starts_with("/usr/bin/");
}

std::vector<std::string> FilesNamedBy(const std::vector<std::string>& arguments) {
  std::vector<std::string> files;
  for (const std::string& word : arguments) {
    const std::string path = word.starts_with('/') ? word : word.substr(word.find('=') + 1);
    std::error_code missing;
    if (path.starts_with('/') && std::filesystem::is_regular_file(path, missing)) files.push_back(path);
  }
  return files;
}

std::string PlacedFinding::OneLine() const {
  return fmt::format("{}{}: {}", Name(kind), line == 0 ? "" : " at " + ShortLine({file, line}),
                     Printable(message));
}

void Trial::SetChip(const Chip& chip) {
  soc = chip.name;
  config = PlainToml(chip);
}

Chip Trial::ToChip() const {
  Config chip(soc);
  chip.OverlayText(config, "the trial's config");
  return chip.Validated();
}

ExitStatus Worse(ExitStatus a, ExitStatus b) {
  using enum ExitStatus;
  constexpr std::array kWorstFirst = {kKernelFault, kOutOfBudget, kProgramFailed,
                                      kBadUsage,    kTooSlow,     kSuccess};
  return std::ranges::find(kWorstFirst, a) < std::ranges::find(kWorstFirst, b) ? a : b;
}

}  // namespace pemsim
