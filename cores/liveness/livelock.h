// Recognises a launch that goes on running but can never get any further.
#pragma once

#include <deque>

#include "cores/core.h"
#include "cores/liveness/lookout.h"

namespace pemsim {

// Both watch the launch for a while, within its budget. In a state that a core returns to, a count of turns
// that steers nothing may differ.

// True if nothing that another core could see changes, and every running core either waits for good or keeps
// returning to one state.
Lookout IsInLivelock(Launch& launch, const std::deque<Core>& cores, Alarm& alarm);

// True if the core's scalar unit returns to one state with no look at anything that a pipe or another core
// can change. It then loops for ever, whatever its pipes compute and write.
Lookout LoopsBlindly(Launch& launch, const Core& core, Alarm& alarm);

}  // namespace pemsim
