// The time that tools in the process are shown: the host's own, into which simulated work is fitted.
#pragma once

#include "config/chip.h"
#include "runtime/observer.h"

namespace pemsim {

class WallClock {
 public:
  // No two readings are equal, and each is later than all work that has been shown.
  Nanoseconds Now();
  // Work that is shown from here on starts no earlier than now.
  void BeginWait() { wait_began_ = Now(); }
  Period Show(const Chip& chip, Cycles start, Cycles end);

 private:
  Nanoseconds origin_;  // Of the devices' clocks. It only moves on, which keeps the order of work.
  Nanoseconds lead_;    // Over the host's own clock.
  Nanoseconds last_reading_;
  Nanoseconds wait_began_;
};

}  // namespace pemsim
