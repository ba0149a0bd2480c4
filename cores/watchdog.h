// Runs a launch to its end, and stops one that has none.
#pragma once

#include <deque>

#include "cores/core.h"

namespace pemsim {

// Throws KernelFault for a deadlock, a loop that polls in vain, or a launch that outlasts its budget. It only
// looks on between events, so it changes no timing.
void RunToEnd(Launch& launch, const std::deque<Core>& cores);

// The running core whose scalar unit has got furthest. The others may only be waiting for it.
const Core& BusiestCore(const std::deque<Core>& cores);

}  // namespace pemsim
