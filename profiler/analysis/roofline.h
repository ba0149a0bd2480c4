// Where a launch stands under the roofs of its chip.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "profiler/analysis/launch_facts.h"

namespace pemsim {

// The arithmetic of one kind of core, against one level of memory. Roofs are those of the whole chip.
struct RooflinePoint {
  CoreKind core;
  std::string_view level;
  double intensity;  // Operations for each byte.
  double tops;
  double memory_gbps;
  double peak_tops;  // For the types that the launch computed in.

  double Roof() const { return std::min(peak_tops, intensity * memory_gbps / 1e3); }
};

// None for a kind of core that computed nothing, or a level that it did not use.
std::vector<RooflinePoint> Roofline(const LaunchFacts& facts);

}  // namespace pemsim
