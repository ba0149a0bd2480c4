#include "memory/hbm.h"

#include <algorithm>
#include <cmath>

namespace pemsim {
namespace {

// The load is a running mean over a few round trips.
constexpr Cycles kSampleInterval(256);
constexpr Cycles kLoadMemory(2048);

double Ratio(Ticks part, Ticks whole) {
  return static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

}  // namespace

Hbm::Hbm(const Chip& chip)
    : chip_(&chip),
      read_rate_(chip.BytesPerCycle(chip.HbmReadGbps())),
      write_rate_(chip.BytesPerCycle(chip.HbmWriteGbps())),
      row_switch_(read_rate_.TimeFor(chip.hbm_row_switch)) {}

// Requests spread unevenly over banks and channels, so some queue long before the whole is saturated. The
// fourth power is flat up to half load, and steep beyond.
void Hbm::SampleLoad(Cycles now) {
  const Ticks elapsed = ToTicks(std::max(now - last_sample_, kSampleInterval));
  const double weight = std::min(Ratio(elapsed, ToTicks(kLoadMemory)), 1.0);
  const Cycles queue = std::max(channel_.free_at() - now, Cycles());
  load_ += weight * (Ratio(work_ - ToTicks(queue), elapsed) - load_);
  const double squared = std::min(load_ * load_, 1.0);
  crowding_ =
      Cycles(std::llround(squared * squared * static_cast<double>(chip_->hbm_loaded_latency.count())));
  const Cycles waiting = std::max(crowding_, queue);
  blocking_ = Cycles(std::llround(static_cast<double>(waiting.count()) * chip_->l2_miss_blocking));
  last_sample_ = now;
  next_sample_ = now + kSampleInterval;
  work_ = ToTicks(queue);
}

}  // namespace pemsim
