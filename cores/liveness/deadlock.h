// Explains a launch in which cores wait for flags that will not come.
#pragma once

#include <deque>
#include <vector>

#include "cores/core.h"

namespace pemsim {

// Each waiter with its flag, and then the places that could have set those flags.
std::vector<Location> ExplainWaits(const Launch& launch, const std::deque<Core>& cores);

// For when no event is left. Throws KernelFault unless every core has finished.
void ThrowIfDeadlocked(const Launch& launch, const std::deque<Core>& cores);

}  // namespace pemsim
