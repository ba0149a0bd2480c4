// Recognises a launch that goes on running but can never get any further.
#pragma once

#include <deque>

#include "cores/core.h"

namespace pemsim {

// Runs the launch on for a while, within its budget. True if nothing that another core could see changes, and
// every running core either waits for good or keeps returning to one state. A count of turns that steers
// nothing may differ.
bool StandsStill(Launch& launch, const std::deque<Core>& cores);

}  // namespace pemsim
