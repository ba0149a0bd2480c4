// When a unit is busy. It is told ahead of the clock, and asked as the clock advances.
#pragma once

#include <algorithm>

#include "sim/units.h"
#include "support/ring.h"

namespace pemsim {

// `now` must not decrease between calls.
class BusyLog {
 public:
  // Stretches come in order, and do not overlap.
  void Add(Cycles now, Cycles start, Cycles end) {
    Forget(now);
    if (!coming_.empty() && coming_.back().end == start) {
      coming_.back().end = end;
    } else {
      coming_.push_back({start, end});
    }
  }

  // The busy time so far.
  Cycles Until(Cycles now) {
    Forget(now);
    return coming_.empty() ? past_ : past_ + std::max(now - coming_.front().start, Cycles());
  }

 private:
  struct Stretch {
    Cycles start;
    Cycles end;
  };

  void Forget(Cycles now) {
    for (; !coming_.empty() && coming_.front().end <= now; coming_.pop_front())
      past_ += coming_.front().end - coming_.front().start;
  }

  Ring<Stretch> coming_;
  Cycles past_;
};

}  // namespace pemsim
