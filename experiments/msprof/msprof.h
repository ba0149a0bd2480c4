// A run of `msprof op`, in either mode.
#pragma once

#include "config/resolve.h"
#include "experiments/run.h"
#include "profiler/msprof/results.h"

namespace pemsim {

struct MsprofRequest {
  // One of these three.
  std::vector<std::string> application;
  std::string config;
  std::string exported;

  std::string output = ".";
  ChipOptions chip;
  ProfileSettings profile;
  int64_t timeout_minutes = 0;  // 0 for none.
  msprof::ResultOptions results;
};

// Prints the vendor's messages. Throws UserError if nothing could be run.
ExitStatus RunMsprof(const Installation& installation, const MsprofRequest& request);

}  // namespace pemsim
