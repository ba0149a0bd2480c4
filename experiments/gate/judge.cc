#include "experiments/gate/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "experiments/gate/diff.h"
#include "profiler/metrics/metrics.h"
#include "sim/text.h"

namespace pemsim {
namespace {

constexpr std::string_view kRemedy = "run with --update, or measure the old code with --base";

void HoldToLimit(const Limit& limit, const KernelSummary& before, const KernelSummary& after,
                 CaseResult& result) {
  const std::optional<double> old = FigureNamed(before.metrics, limit.metric);
  const std::optional<double> now = FigureNamed(after.metrics, limit.metric);
  // A kernel may lack a metric, such as the cube's, that the case as a whole has.
  if (!limit.max_regression || ((!old || !now) && !after.name.empty())) return;
  if (!old || !now)
    return result.Fail("no_baseline", ExitStatus::kBadUsage,
                       fmt::format("its baseline has no {}; {}", limit.metric, kRemedy));
  const Change change{limit.metric, *old, *now};
  const Better better = LimitedMetric(limit.metric).better;
  const double loss = better == Better::kLower    ? change.Percent()
                      : better == Better::kHigher ? -change.Percent()
                                                  : std::abs(change.Percent());
  // The margin keeps a change of exactly the limit from failing by rounding.
  if (loss <= *limit.max_regression + 1e-9) return;
  result.Fail("slower", ExitStatus::kTooSlow,
              fmt::format("{}{} {}; the limit is {}%", limit.metric,
                          after.name.empty() ? "" : " of " + Printable(after.name), change.Text(),
                          *limit.max_regression));
}

std::optional<std::pair<std::string_view, std::string>> Mismatch(const Baseline& old, const Baseline& now) {
  if (old.model_version != now.model_version)
    return {{"other_model", fmt::format("its baseline is from timing model {}, and this is {}",
                                        old.model_version, now.model_version)}};
  if (old.config_hash != now.config_hash || old.soc != now.soc) {
    return {{"other_config",
             fmt::format("its baseline is for another chip config ({} {}, not {} {})", Printable(old.soc),
                         Printable(old.config_hash), now.soc, now.config_hash)}};
  }
  if (old.workload != now.workload)
    return {{"other_workload", fmt::format("its baseline is for \"{}\", not \"{}\"", Printable(old.workload),
                                           Printable(now.workload))}};
  return std::nullopt;
}

}  // namespace

Metric LimitedMetric(const std::string& name) {
  const auto found = std::ranges::find(BuiltinMetrics(), name, &Metric::name);
  return found != BuiltinMetrics().end() ? *found : Metric{.name = name, .better = Better::kLower};
}

void CaseResult::Fail(std::string_view word, ExitStatus how, const std::string& why) {
  if (!passes()) return;
  outcome = word;
  status = how;
  reason = why;
}

CaseResult JudgeAlone(const Case& one, Measurement measurement) {
  CaseResult result{.name = one.name, .metrics = {"cycles"}, .measurement = std::move(measurement)};
  Measurement& measured = result.measurement;
  if (measured.ok() && !measured.idleness.empty() && !one.allows_idle) {
    measured.verdict = Verdict::kIdle;
    measured.reason = measured.idleness + " If that is meant, set allow_idle";
  }
  if (!measured.ok()) {
    result.Fail(Name(measured.verdict), kVerdicts[Index(measured.verdict)].status, measured.reason);
    return result;
  }
  for (const Limit& limit : one.limits) {
    if (limit.metric != "cycles") result.metrics.push_back(limit.metric);
    const std::optional<double> value = FigureNamed(measured.summary.all.metrics, limit.metric);
    if (!value) {
      result.Fail("no_metric", ExitStatus::kBadUsage,
                  fmt::format("it has a limit on {}, which none of its launches has", limit.metric));
    } else if (limit.max && *value > *limit.max) {
      result.Fail("over_limit", ExitStatus::kTooSlow,
                  fmt::format("{} is {}, above the limit of {}", limit.metric, FormatFigure(*value),
                              FormatFigure(*limit.max)));
    } else if (limit.min && *value < *limit.min) {
      result.Fail("over_limit", ExitStatus::kTooSlow,
                  fmt::format("{} is {}, below the limit of {}", limit.metric, FormatFigure(*value),
                              FormatFigure(*limit.min)));
    }
  }
  return result;
}

void JudgeAgainst(const Case& one, const Baseline& now, Baseline baseline, CaseResult& result) {
  if (const auto mismatch = Mismatch(baseline, now))
    return result.Fail(mismatch->first, ExitStatus::kBadUsage,
                       fmt::format("{}; {}", mismatch->second, kRemedy));
  const Summary& before = result.baseline.emplace(std::move(baseline)).summary;
  const Summary& after = result.measurement.summary;
  const std::vector<KernelChange> changes = Compare(before, after);
  for (const KernelChange& change : changes) {
    const int64_t launches = change.after != nullptr ? change.after->launches : 0;
    if (change.before == nullptr || launches >= change.before->launches) continue;
    result.Fail(Name(Verdict::kNoLaunch), ExitStatus::kProgramFailed,
                fmt::format("{} is launched {}, and {} in its baseline", Printable(change.cycles.name),
                            Counted(launches, "time"), Counted(change.before->launches, "time")));
  }
  for (const Limit& limit : one.limits) {
    HoldToLimit(limit, before.all, after.all, result);
    for (const KernelChange& change : changes) {
      if (change.before != nullptr && change.after != nullptr)
        HoldToLimit(limit, *change.before, *change.after, result);
    }
  }
}

}  // namespace pemsim
