// Runs a trial's program, with its setup and its verification.
#pragma once

#include <memory>

#include "experiments/trials/recording.h"
#include "toolkit/driver/installation.h"
#include "toolkit/driver/process.h"

namespace pemsim {

struct FullRun {
  Measurement measurement;
  std::shared_ptr<const Recording> recording;  // If one was asked for, and the run was ok.
};

// The program must be built. Unless `keep` is empty, the trial's folder is there and stays, with its report.
FullRun RunInFull(const Installation& installation, const Trial& trial, bool records,
                  const std::filesystem::path& keep = {});

// With no input. `script` is for sh.
Termination RunShell(const std::string& script, const std::filesystem::path& folder);

// As one word for sh.
std::string ShellQuoted(const std::string& word);

}  // namespace pemsim
