#include "experiments/trials/trial.h"

#include <algorithm>

#include "config/config.h"
#include "config/describe.h"
#include "experiments/operator_run.h"

namespace pemsim {

ptrdiff_t ProgramWords(const std::vector<std::string>& command) {
  return IsOperatorRun(command) ? std::min<ptrdiff_t>(command.front() == "op" ? 3 : 4, std::ssize(command))
                                : 1;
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
