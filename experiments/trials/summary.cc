#include "experiments/trials/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profiler/collect/pattern.h"
#include "profiler/metrics/metrics.h"
#include "profiler/views/terminal.h"
#include "support/text.h"

namespace pemsim {
namespace {

using Launches = std::vector<const LaunchReport*>;

Figures Sorted(const std::map<std::string, double>& values) {
  Figures figures;
  for (const auto& [name, value] : values) figures.push_back({name, value});
  return figures;
}

Figures CombinedMetrics(const Report& report, const Launches& launches) {
  const std::vector<Metric> metrics = MetricsOf(report);
  std::map<std::string, double> values;
  std::map<std::string, double> weights;
  for (const LaunchReport* launch : launches) {
    const LaunchFacts facts(report, *launch);
    for (const Metric& metric : metrics) {
      const MetricValue value = metric.of_launch(facts);
      if (!value) continue;
      double& combined = values[metric.name];
      if (metric.unit == "%" || metric.unit.ends_with("/s")) {
        const double weight = std::max(Real(launch->cycles), 1.0);
        combined += (*value - combined) * (weight / (weights[metric.name] += weight));
      } else if (metric.unit == "cores" || metric.name.ends_with("_peak_bytes")) {
        combined = std::max(combined, *value);
      } else {
        combined += *value;
      }
    }
  }
  return Sorted(values);
}

Figures Elapsed(const Report& report, const Launches& launches) {
  Cycles cycles;
  for (const LaunchReport* launch : launches) cycles += launch->cycles;
  return {{"cycles", Real(cycles)}, {"duration_us", report.Microseconds(cycles)}};
}

// Its time includes that of each core's whole launches.
std::map<std::string, TimeSplit> PipeTimes(const Launches& launches) {
  std::map<std::string, TimeSplit> times;
  for (const LaunchReport* launch : launches) {
    for (const PipeTotal& pipe : PipeTotals(*launch))
      times[fmt::format("{} {}", Name(pipe.core), Name(pipe.pipe))] += pipe.time;
  }
  return times;
}

LineRole RoleOf(const CodeSite& site) {
  if (site.name == "BAR") return LineRole::kBarrier;
  if (site.name == "SET_FLAG") return LineRole::kFlag;
  const bool synchronises = site.name == "WAIT_FLAG" || site.name == "SET_CROSS_CORE";
  return site.pipe == Pipe::kScalar || synchronises ? LineRole::kScalar : LineRole::kWork;
}

std::vector<LineCost> Lines(const Report& report, const Launches& launches) {
  struct Total {
    Counters counters;
    LineRole role = LineRole::kScalar;
    int64_t barriers = 0;
  };
  std::map<SourceLine, Total> totals;
  for (const LaunchReport* launch : launches) {
    for (const SiteCounters& row : launch->sites) {
      const CodeSite& site = report.At(row.site);
      if (site.UserFrame() == nullptr) continue;
      Total& total = totals[LineOf(site)];
      total.counters += row.counters;
      total.role = std::min(total.role, RoleOf(site));
      if (RoleOf(site) == LineRole::kBarrier) total.barriers += row.counters.count;
    }
  }
  std::vector<LineCost> lines;
  for (const auto& [where, total] : totals) {
    const TimeSplit& time = total.counters.time;
    lines.push_back({where.file, where.line, std::string(Trimmed(SourceText(report, where))),
                     time.Active().count(), (time.Total() - time.Active()).count(), total.role,
                     total.barriers > 0 && total.counters[Counter::kNeedlessBarriers] >= total.barriers});
  }
  return lines;
}

KernelSummary Combine(const Report& report, const Launches& launches, bool detailed) {
  KernelSummary summary{.launches = std::ssize(launches),
                        .metrics = detailed ? CombinedMetrics(report, launches) : Elapsed(report, launches)};
  std::map<std::string, double> waits;
  for (const auto& [name, time] : PipeTimes(launches)) {
    if (time.Active() > Cycles()) summary.pipes.push_back({name, Real(time.Active())});
    for (const WaitInfo& wait : kWaits) {
      if (wait.id != Wait::kNoWork && time[wait.id] > Cycles())
        waits[std::string(wait.name)] += Real(time[wait.id]);
    }
  }
  summary.waits = Sorted(waits);
  return summary;
}

std::string LimitOf(const Launches& launches) {
  Cycles elapsed;
  Cycles overhead;
  for (const LaunchReport* launch : launches) {
    Cycles longest;
    for (const CoreCounters& core : launch->cores)
      longest = std::max(longest, core.last_end - core.first_start);
    elapsed += launch->cycles;
    overhead += launch->cycles - longest;
  }
  double highest = Ratio(Real(overhead), Real(elapsed)).value_or(0);
  std::string limit = fmt::format("launch overhead {:.0f}%", 100 * highest);
  for (const auto& [name, time] : PipeTimes(launches)) {
    const double share = Real(time.Active()) / Real(time.Total());
    if (share <= highest) continue;
    highest = share;
    const WaitInfo& wait = *std::ranges::max_element(kWaits, {}, [&, &time = time](const WaitInfo& one) {
      return one.holds_pipe ? time[one.id] : Cycles();
    });
    limit = fmt::format(
        "{} {:.0f}%{}", name, 100 * share,
        wait.holds_pipe && time[wait.id] > time.busy ? fmt::format(", mostly {}", wait.name) : "");
  }
  return limit;
}

}  // namespace

std::optional<double> FigureNamed(const Figures& figures, std::string_view name) {
  const auto found = std::ranges::find(figures, name, &Figure::name);
  return found == figures.end() ? std::nullopt : std::optional(found->value);
}

Summary Summarise(const Report& report, bool detailed, const std::string& kernel) {
  const Pattern pattern(kernel);
  Launches all;
  std::map<std::string, Launches> by_kernel;
  for (const LaunchReport& launch : report.launches) {
    if (pattern.FoundIn(launch.kernel)) by_kernel[launch.kernel].push_back(&launch);
  }
  Summary summary;
  for (const auto& [name, launches] : by_kernel) {
    all.insert(all.end(), launches.begin(), launches.end());
    KernelSummary& one = summary.kernels.emplace_back(Combine(report, launches, detailed));
    one.name = name;
    if (detailed) one.lines = Lines(report, launches);
  }
  summary.all = Combine(report, all, detailed);
  if (!all.empty()) summary.limit = LimitOf(all);
  return summary;
}

}  // namespace pemsim
