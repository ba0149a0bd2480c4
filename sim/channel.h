// Data rates, and a resource that many users share at one.
#pragma once

#include <algorithm>
#include <cmath>

#include "sim/units.h"

namespace pemsim {

class Rate {
 public:
  explicit Rate(double bytes_per_cycle)
      : scaled_ticks_per_byte_(std::llround(std::ldexp(1.0, kTickBits + kScaleBits) / bytes_per_cycle)) {}

  // Rounds up, so that the rate is never exceeded.
  Ticks TimeFor(Bytes size) const {
    return Ticks((size.count() * scaled_ticks_per_byte_ + kScale - 1) / kScale);
  }

 private:
  static constexpr int kScaleBits = 16;
  static constexpr int64_t kScale = int64_t{1} << kScaleBits;
  int64_t scaled_ticks_per_byte_;
};

// Serves requests first come, first served, at a fixed rate.
class Channel {
 public:
  explicit Channel(Rate rate) : rate_(rate) {}

  // Returns when the request has been served. `now` must not decrease between calls.
  Cycles Serve(Cycles now, Bytes size) {
    free_at_ = std::max(free_at_, ToTicks(now)) + rate_.TimeFor(size);
    return CeilCycles(free_at_);
  }

 private:
  Rate rate_;
  Ticks free_at_;
};

}  // namespace pemsim
