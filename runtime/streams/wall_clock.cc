#include "runtime/streams/wall_clock.h"

#include <algorithm>
#include <chrono>

namespace pemsim {
namespace {

template <class Clock>
Nanoseconds Reading() {
  return Nanoseconds(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

// The wall clock as it would be if nobody set it.
Nanoseconds HostTime() {
  static const Nanoseconds origin =
      Reading<std::chrono::system_clock>() - Reading<std::chrono::steady_clock>();
  return origin + Reading<std::chrono::steady_clock>();
}

}  // namespace

Nanoseconds WallClock::Now() {
  return last_reading_ = std::max(HostTime() + lead_, last_reading_ + Nanoseconds(1));
}

Period WallClock::Show(const Chip& chip, Cycles start, Cycles end) {
  const auto since_origin = [&](Cycles time) {
    return Nanoseconds(std::llround(chip.Microseconds(time) * 1e3));
  };
  origin_ = std::max(origin_, wait_began_ - since_origin(start));
  const Period period{origin_ + since_origin(start), origin_ + since_origin(end)};
  lead_ = std::max(lead_, period.end + Nanoseconds(1) - HostTime());
  return period;
}

}  // namespace pemsim
