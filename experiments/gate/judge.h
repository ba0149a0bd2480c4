// The gate's verdict on one case.
#pragma once

#include "experiments/gate/baseline.h"
#include "profiler/metrics/metrics.h"

namespace pemsim {

struct CaseResult {
  std::string name;
  std::string outcome = "ok";  // One word. docs/gate.md lists them.
  ExitStatus status = ExitStatus::kSuccess;
  std::string reason;
  std::string reproduce;             // A shell command.
  std::vector<std::string> notes;    // They fail nothing.
  std::vector<std::string> metrics;  // Those to export: cycles, and any with a limit.
  Measurement measurement{Verdict::kLost};
  std::optional<Baseline> baseline;  // If it could be compared with.

  bool passes() const { return status == ExitStatus::kSuccess; }
  // The first failure stands.
  void Fail(std::string_view word, ExitStatus how, const std::string& why);
};

// A metric that is not built in is a plug-in's, and is taken for a cost.
Metric LimitedMetric(const std::string& name);

// What needs no baseline: how the run ended, and the absolute limits.
CaseResult JudgeAlone(const Case& one, Measurement measurement);

// `now` is the baseline that this run would leave.
void JudgeAgainst(const Case& one, const Baseline& now, Baseline baseline, CaseResult& result);

}  // namespace pemsim
