// Runs a trial's program, with its setup and its verification.
#pragma once

#include <memory>

#include "experiments/trials/recording.h"
#include "toolkit/cache/dependencies.h"
#include "toolkit/driver/installation.h"
#include "toolkit/process/process.h"

namespace pemsim {

struct TrialResult {
  Measurement measurement;
  // Null unless it is known that the same trial gives the same while these hold.
  std::shared_ptr<const Dependencies> dependencies;
  std::shared_ptr<const Recording> recording;  // If one was asked for, and the run was ok.
};

// What every trial's commands inherit: this process's environment, less what a shell keeps of its own state.
const Variables& TrialVariables();

// The program must be built. Unless `keep` is empty, the trial's folder is there and stays, with its report.
TrialResult RunInFull(const Installation& installation, const Trial& trial, bool records,
                      const std::filesystem::path& keep = {});

}  // namespace pemsim
