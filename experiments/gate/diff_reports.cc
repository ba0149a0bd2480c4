#include "experiments/gate/diff_reports.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "experiments/destination.h"
#include "experiments/gate/diff.h"
#include "experiments/gate/exports.h"
#include "support/text.h"

namespace pemsim {
namespace {

void NoteOtherDifferences(const Report& base, const Report& now) {
  if (base.model_version != now.model_version)
    fmt::print(stderr, "pemsim: note: the reports come from timing models {} and {}\n", base.model_version,
               now.model_version);
  const std::vector<std::string_view> before = Split(base.config, '\n');
  std::vector<std::string> changed;
  std::string_view section;
  for (const std::string_view line : Split(now.config, '\n')) {
    if (line.starts_with('[')) section = line.substr(1, line.size() - 2);
    const auto start = std::ranges::find(before, fmt::format("[{}]", section));
    const auto end = std::find_if(start + (start != before.end() ? 1 : 0), before.end(),
                                  [](std::string_view one) { return one.starts_with('['); });
    if (line.find('=') != std::string_view::npos && std::find(start, end, line) == end)
      changed.push_back(fmt::format("{}.{}", section, line));
  }
  if (!changed.empty())
    fmt::print(stderr, "pemsim: note: the chips differ; NEW has {}\n", Clipped(Join(changed, ", "), 300));
}

std::pair<ExitStatus, std::string> Gate(const Report& base, const Report& now,
                                        const std::vector<KernelChange>& changes, const Change& total,
                                        double limit) {
  if (now.exit_status != 0)
    return {static_cast<ExitStatus>(now.exit_status),
            fmt::format("the new run ended with status {}", now.exit_status)};
  if (base.exit_status != 0 || base.launches.empty())
    return {ExitStatus::kBadUsage, "the base run failed or launched nothing"};
  if (base.model_version != now.model_version)
    return {ExitStatus::kBadUsage,
            "cycles of different timing models cannot be held to a limit; run the base again"};
  for (const KernelChange& change : changes) {
    if (change.before != nullptr && change.after != nullptr && change.cycles.Percent() > limit)
      return {ExitStatus::kTooSlow,
              fmt::format("{} is {:.2f}% slower; the limit is {}%", Printable(change.cycles.name),
                          change.cycles.Percent(), limit)};
  }
  if (total.Percent() > limit)
    return {ExitStatus::kTooSlow, fmt::format("all launches together are {:.2f}% slower; the limit is {}%",
                                              total.Percent(), limit)};
  if (now.launches.size() < base.launches.size() ||
      std::ranges::count(changes, nullptr, &KernelChange::after) > 0)
    return {ExitStatus::kProgramFailed, "the new run lacks launches that the base has"};
  return {ExitStatus::kSuccess, ""};
}

}  // namespace

ExitStatus DiffReports(const Report& base, const Report& now, const DiffOptions& options) {
  constexpr int64_t kLines = 10;
  if (options.max_regression && !(*options.max_regression >= 0))
    throw UserError("--max-regression must be a percentage from 0 up");
  const Summary before = Summarise(base, true);
  const Summary after = Summarise(now, true);
  const std::vector<KernelChange> changes = Compare(before, after);
  const Change total{"all", before.all.cycles(), after.all.cycles()};
  Delivery delivery;
  delivery.Write(options.json, [&] { return DiffJson(total, changes); });
  if (options.json != "-") {
    for (const KernelChange& change : changes)
      fmt::print("{}", FormatChange(change, Terminal::Of(STDOUT_FILENO), options.lines.value_or(kLines)));
    if (changes.size() != 1) fmt::print("All launches: cycles {}\n", total.Text());
    std::fflush(stdout);
  }
  NoteOtherDifferences(base, now);
  if (!options.max_regression) return delivery.Status(ExitStatus::kSuccess);
  const auto [status, why] = Gate(base, now, changes, total, *options.max_regression);
  if (status != ExitStatus::kSuccess) fmt::print(stderr, "pemsim: {}\n", why);
  return delivery.Status(status);
}

}  // namespace pemsim
