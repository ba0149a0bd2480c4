// Warns of a launch whose profile means little, as when zeros in a control tensor skip the main loop.
#pragma once

#include <array>

#include "sim/probe.h"

namespace pemsim {

class IdleLaunch {
 public:
  void OnIssue(const IssueEvent& event);
  void OnGlobalStore() { stores_ = true; }

  // For a launch that ran to its end.
  void AddFindings(const LaunchEvent& launch, std::vector<Finding>& findings) const;

 private:
  bool loads_ = false;
  bool stores_ = false;
  std::array<bool, kPipeCount> used_{};
};

}  // namespace pemsim
