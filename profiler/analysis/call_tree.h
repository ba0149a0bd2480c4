// A launch's time by function. A library call is one node, whatever it calls in turn.
#pragma once

#include <string>
#include <vector>

#include "profiler/analysis/launch_facts.h"

namespace pemsim {

struct CallNode {
  std::string function;
  SourceLine where;  // The line of the user's that holds most of its time.
  int32_t depth = 0;
  Cycles own;  // Active time, without its callees.
  Cycles total;
  Cycles critical;
};

// Both list each node before its children, and the longest of siblings first.

// From the kernel down to what it calls.
std::vector<CallNode> TopDown(const LaunchFacts& facts);
// From each function's own time up through its callers.
std::vector<CallNode> BottomUp(const LaunchFacts& facts);

}  // namespace pemsim
