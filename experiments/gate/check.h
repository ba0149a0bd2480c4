// `pemsim check`: runs a suite, and holds each case to its limits and its baseline.
#pragma once

#include "experiments/trials/runner.h"

namespace pemsim {

struct CheckOptions {
  std::string suite;
  bool update = false;
  std::string base;                      // A git revision to measure, in the place of the baselines.
  std::vector<std::string> only;         // Names of cases, with or without their matrix cell.
  std::string shard;                     // "2/4".
  std::optional<double> max_regression;  // For cases that set none on cycles.
  std::string keep;                      // A folder for each case's files and report.
  FindingPolicy policy;                  // Laid over each case's.
  RunnerOptions runner;

  std::string markdown;
  std::string junit;
  std::string json;
  std::string bencher;
  std::string github_benchmark;
};

// Throws UserError.
ExitStatus Check(const Installation& installation, CheckOptions options);

}  // namespace pemsim
