#include "profiler/report/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "support/text.h"

namespace pemsim {

void KeepChosen(Report& report, const LaunchChoice& choice) {
  if (choice.ChoosesAll()) return;
  const Pattern pattern(choice.kernel);
  std::vector<LaunchReport> all = std::exchange(report.launches, {});
  std::vector<int64_t> numbers;
  std::set<std::string> kernels;
  int64_t matches = 0;
  for (LaunchReport& launch : all) {
    kernels.insert(launch.kernel);
    const bool chosen = std::ssize(numbers) >= choice.skip_any && choice.Admits(launch.ranges) &&
                        choice.Matches(pattern, launch.kernel, launch.symbol) && choice.Takes(matches++);
    numbers.push_back(chosen ? std::ssize(report.launches) : -1);
    if (chosen) report.launches.push_back(std::move(launch));
  }
  if (report.launches.empty()) throw UserError(NothingChosen(choice, kernels, std::ssize(all)));
  report.skipped_launches += std::ssize(all) - std::ssize(report.launches);
  for (ReportedFinding& reported : report.findings)
    reported.launch =
        reported.launch >= 0 && reported.launch < std::ssize(numbers) ? numbers[reported.launch] : -1;
}

std::string NothingChosen(const LaunchChoice& choice, const std::set<std::string>& kernels,
                          int64_t launches) {
  constexpr int64_t kMostNames = 10;
  if (launches == 0) return "no launch was chosen, since the program launched no kernel";
  const Pattern pattern(choice.kernel);
  if (std::ranges::any_of(kernels, [&](const std::string& name) { return pattern.FoundIn(name); })) {
    if (choice.needs_range) {
      return fmt::format("no launch was chosen: all {} were skipped, or lie in no mstx range{}",
                         Grouped(launches),
                         choice.ranges.empty() ? "" : " named " + Join(choice.ranges, " or "));
    }
    return fmt::format("no launch was chosen: all that match were skipped, of {} in all", Grouped(launches));
  }
  const int64_t shown = std::min(std::ssize(kernels), kMostNames);
  return fmt::format("no kernel's name matches {}; the program launched {}{}", choice.kernel,
                     Join({kernels.begin(), std::next(kernels.begin(), shown)}, ", "),
                     shown < std::ssize(kernels) ? " and others" : "");
}

}  // namespace pemsim
