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
};

}  // namespace pemsim
