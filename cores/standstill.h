// Recognises a launch that goes on running but can never get any further.
#pragma once

#include <deque>

#include "cores/core.h"

namespace pemsim {

// Both run the launch on for a while, within its budget. In a state that a core returns to, a count of turns
// that steers nothing may differ.

// True if nothing that another core could see changes, and every running core either waits for good or keeps
// returning to one state.
bool StandsStill(Launch& launch, const std::deque<Core>& cores);

// True if the core's scalar unit returns to one state with no look at anything that a pipe or another core
// can change. It then loops for ever, whatever its pipes compute and write.
bool LoopsBlindly(Launch& launch, const Core& core);

}  // namespace pemsim
