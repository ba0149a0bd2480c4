// Stops a launch that has no end.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "cores/core.h"
#include "cores/liveness/code_map.h"
#include "cores/liveness/lookout.h"

namespace pemsim {

// It only looks on between events, so it changes no timing.
class Watchdog {
 public:
  // While `others_may_act`, a loop that polls may yet be answered.
  Watchdog(Launch& launch, const std::deque<Core>& cores, std::function<bool()> others_may_act);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  // Call Look() when the launch has run up to this time, and has events left.
  Cycles next_look() const { return alarm_.time; }
  // Throws KernelFault for a loop that polls in vain or has no end, and for a launch that outlasts its
  // budget.
  void Look();

  // Whether it has found a livelock, and nothing on the device has changed since.
  bool IsLivelocked() const { return livelocked_at_ == launch_.side_effects; }

 private:
  Lookout Watch();
  Lookout CheckForLivelock();
  Lookout CheckForBlindLoop(size_t look);

  Launch& launch_;
  const std::deque<Core>& cores_;
  std::function<bool()> others_may_act_;
  std::optional<uint64_t> livelocked_at_;
  Alarm alarm_;
  Lookout watch_ = Watch();
};

// The running core whose scalar unit has got furthest. The others may only be waiting for it.
const Core& BusiestCore(const std::deque<Core>& cores);

}  // namespace pemsim
