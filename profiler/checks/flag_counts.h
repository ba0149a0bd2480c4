// Checks that no cross-core flag can count beyond its limit, whatever the timing.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "isa/abi.h"
#include "profiler/checks/clocks.h"
#include "sim/finding.h"

namespace pemsim {

// A flag may rise for the 16th time only if its setters know that its first wait is over, and so on.
class FlagCounts {
 public:
  explicit FlagCounts(std::vector<Finding>& findings) : findings_(findings) {}

  // `epoch` is that of the core's scalar unit.
  void OnWait(int32_t core, uint8_t flag, Epoch epoch);
  // `known` is what the setters had heard, and `site` one of the sets.
  void OnRaise(int32_t core, uint8_t flag, const ChipClock& known, Site site);

 private:
  struct Counter {
    int64_t raises = 0;
    int64_t waits = 0;
    std::array<Epoch, kCrossCoreFlagLimit> wait_epochs{};  // A ring of the latest.
  };

  std::vector<Finding>& findings_;
  std::map<std::pair<int32_t, uint8_t>, Counter> counters_;
};

}  // namespace pemsim
