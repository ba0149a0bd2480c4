// Makes many trials: builds each program once, skips what is stored, and runs the rest in parallel.
#pragma once

#include <optional>

#include "experiments/trials/case.h"
#include "experiments/trials/local_pool.h"
#include "sim/files.h"

namespace pemsim {

struct RunnerOptions {
  std::optional<int64_t> jobs;  // One for each processor, unless it is given.
  bool no_cache = false;
  bool no_retiming = false;
  std::string scheduler;          // A Dask cluster's address, or "local".
  bool resumes = false;           // Keeps a journal until the last trial has ended.
  bool keeps_recordings = false;  // See LocalPool.
};

class TrialRunner {
 public:
  TrialRunner(const Installation& installation, const RunnerOptions& options);

  // Shows progress on standard error. For `keep`, see LocalPool::Run. Throws UserError if it is interrupted.
  std::vector<Measurement> Run(std::vector<Trial> trials, const std::vector<std::string>& keep = {});

 private:
  using Results = std::vector<std::optional<Measurement>>;

  // Makes each command start with a program, or fails its trial.
  void Build(std::vector<Trial>& trials, Results& results) const;

  Installation installation_;
  RunnerOptions options_;
  int64_t threads_;
  TemporaryDirectory scratch_;
  LocalPool pool_;
};

// A case whose config or inputs are bad fails alone. `trials` gets the trial of each case.
std::vector<Measurement> RunCases(const Installation& installation, TrialRunner& runner,
                                  const std::vector<Case>& cases, std::vector<Trial>& trials,
                                  const std::vector<std::string>& keep = {});

// "2 run in full, 98 re-timed".
std::string HowMade(const std::vector<Measurement>& measurements);

}  // namespace pemsim
