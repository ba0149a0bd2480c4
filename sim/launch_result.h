// What one launch produced.
#pragma once

#include <string>
#include <vector>

#include "sim/counters.h"
#include "sim/finding.h"

namespace pemsim {

struct LaunchResult {
  Cycles cycles;                    // Elapsed, with the launch overhead.
  std::vector<SiteOrigin> origins;  // Indexed by Site.
  std::vector<Counters> sites;      // Indexed by Site, summed over cores.
  std::vector<CoreCounters> cores;
  std::vector<Finding> findings;
  std::string printed;  // The kernel's printf output, block by block.
  bool interrupted = false;
  // On request: the part of `sites` that each core's scalar unit executed, without its waits.
  std::vector<std::vector<Counters>> scalar_by_core;
};

}  // namespace pemsim
