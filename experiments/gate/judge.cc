#include "experiments/gate/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "experiments/gate/workload.h"
#include "support/files.h"
#include "support/text.h"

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
    return {{"other_model", fmt::format("its baseline is from timing model {}, and this is {}; {}",
                                        old.model_version, now.model_version, kRemedy)}};
  if (old.config_hash != now.config_hash || old.soc != now.soc) {
    return {{"other_config",
             fmt::format("its baseline is for another chip config ({} {}, not {} {}); {}", Printable(old.soc),
                         Printable(old.config_hash), now.soc, now.config_hash, kRemedy)}};
  }
  return std::nullopt;
}

void RefuseStaleProgram(CaseResult& result) {
  for (const SourceStamp& source : result.measurement.sources) {
    std::error_code missing;
    if (source.fingerprint.empty() || !std::filesystem::is_regular_file(source.path, missing)) continue;
    if (Fingerprint(ReadFile(source.path)) == source.fingerprint) continue;
    return result.Fail(
        "stale_program", ExitStatus::kBadUsage,
        fmt::format("{} has changed since the program was built. Build it again, as the suite's "
                    "build key can",
                    ShortPath(source.path)));
  }
}

void RefuseNewWarnings(const Baseline& baseline, CaseResult& result) {
  std::vector<KnownWarning> known = baseline.warnings;
  for (const PlacedFinding& warning : result.measurement.warnings) {
    if (warning.allowed) continue;
    const auto found = std::ranges::find(known, KnownWarning::Of(warning));
    if (found != known.end()) {
      known.erase(found);
      continue;
    }
    const Allowance allowance{warning.kind, std::filesystem::path(warning.file).filename(), warning.line};
    return result.Fail("new_warning", ExitStatus::kKernelFault,
                       fmt::format("its baseline lacks the warning {}. To accept it, {}add allow = \"{}\"",
                                   warning.OneLine(), baseline.is_stored ? "run with --update, or " : "",
                                   Printable(allowance.Text())));
  }
}

void RefuseOtherWorkload(const std::string& why, const Baseline& baseline, CaseResult& result) {
  if (why.empty()) return;
  result.Fail(
      "other_workload", ExitStatus::kBadUsage,
      fmt::format("{}. If that is meant, {}", why,
                  baseline.is_stored ? "run with --update"
                                     : "give the case a new name and list the old one under removed; or name "
                                       "what is only tuning under tunables"));
}

void RefuseFewerLaunches(const KernelChange& change, CaseResult& result) {
  const int64_t launches = change.after != nullptr ? change.after->launches : 0;
  if (change.before == nullptr || launches >= change.before->launches) return;
  result.Fail(Name(Verdict::kNoLaunch), ExitStatus::kProgramFailed,
              fmt::format("{} is launched {}, and {} in its baseline{}", Printable(change.cycles.name),
                          Counted(launches, "time"), Counted(change.before->launches, "time"),
                          launches == 0 ? ". If it has another name now, say so under [renamed]" : ""));
}

// A baseline that is slower than the code by more than the limit would let that much more regress unseen.
void NoteGain(const std::vector<KernelChange>& changes, double margin, CaseResult& result) {
  for (const KernelChange& change : changes) {
    if (const std::string saved = WorkSaved(change, margin); !saved.empty()) result.notes.push_back(saved);
    if (change.before == nullptr || -change.cycles.Percent() <= margin || !result.baseline->is_stored)
      continue;
    result.notes.push_back(
        fmt::format("{} is {:.2f}% faster than its baseline. Run with --update to hold it to that",
                    Printable(change.cycles.name), -change.cycles.Percent()));
  }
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
  if (measured.ok() && !measured.idleness.empty()) {
    measured.verdict = Verdict::kIdle;
    measured.reason = measured.idleness + " If that is meant, set allow_idle";
  }
  if (!measured.ok()) {
    result.Fail(Name(measured.verdict), kVerdicts[Index(measured.verdict)].status, measured.reason);
    return result;
  }
  RefuseStaleProgram(result);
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
    return result.Fail(mismatch->first, ExitStatus::kBadUsage, mismatch->second);
  if (baseline.workload != now.workload) {
    return RefuseOtherWorkload(fmt::format("its baseline is for \"{}\", not \"{}\"",
                                           Printable(baseline.workload), Printable(now.workload)),
                               baseline, result);
  }
  const Baseline& old = result.baseline.emplace(std::move(baseline));
  const std::vector<KernelChange> changes = Compare(old.summary, now.summary);
  const double margin = *std::ranges::find(one.limits, "cycles", &Limit::metric)->max_regression;
  const std::string settings =
      old.knows_work() ? SettingChanges(old.settings, now.settings, one.tunables) : "";
  RefuseNewWarnings(old, result);
  for (const KernelChange& change : changes) RefuseFewerLaunches(change, result);
  for (const KernelChange& change : changes)
    RefuseOtherWorkload(WorkloadChange(change, settings, margin), old, result);
  for (const Limit& limit : one.limits) {
    HoldToLimit(limit, old.summary.all, now.summary.all, result);
    for (const KernelChange& change : changes) {
      if (change.before != nullptr && change.after != nullptr)
        HoldToLimit(limit, *change.before, *change.after, result);
    }
  }
  if (!result.passes()) return;
  NoteGain(changes, std::max(margin, 1.0), result);
  if (!old.knows_work() && old.summary.all.cycles() != now.summary.all.cycles())
    result.notes.emplace_back(
        "its baseline is of format 1, which cannot tell less work from a gain. Run with --update");
}

}  // namespace pemsim
