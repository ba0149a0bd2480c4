// What to change in a kernel, and what that might gain.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/analysis/launch_facts.h"

namespace pemsim {

struct Advice {
  std::string_view rule;
  Cycles gain;  // An estimate, for this change alone.
  std::string problem;
  std::string remedy;
  std::vector<Location> places;  // Never empty. The first is where to start.
};

struct AdviceRule {
  std::string_view name;
  double least_gain;  // As a share of the launch's cycles.
  std::string_view meaning;
};

std::span<const AdviceRule> AdviceRules();

// At most one piece for each rule, the largest gain first. None for a launch that ended in a fault.
std::vector<Advice> Advise(const LaunchFacts& facts);

// One sentence on what the launch's time comes down to. Empty if it has no critical path.
std::string VerdictOf(const LaunchFacts& facts);

}  // namespace pemsim
