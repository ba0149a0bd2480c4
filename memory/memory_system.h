// The timing of what all cores share: a write-back L2 and HBM behind it. It holds no data.
#pragma once

#include "config/chip.h"
#include "memory/cache_tags.h"
#include "sim/channel.h"
#include "sim/counters.h"
#include "sim/footprint.h"

namespace pemsim {

// Lies within one L2 line.
struct Request {
  Address address;
  Bytes size;
  Direction direction = Direction::kRead;
  bool bypasses_l2 = false;
  Cycles sent;  // When it leaves the core: now, or a little later.
};

struct Response {
  Cycles done;
  Cycles queued;  // The part of its time that bandwidth, or another core's fill, added.
  Wait cause = Wait::kL2;
  bool hit = false;
};

class MemorySystem {
 public:
  explicit MemorySystem(const Chip& chip);

  // `now` must not decrease within a launch.
  Response Serve(Cycles now, const Request& request);

  // Time starts again at 0. L2 keeps its lines.
  void StartLaunch();
  void EmptyL2();

  // The round trip of a request that hits and meets no queue.
  Cycles Latency(Direction direction) const {
    return direction == Direction::kRead ? chip_.l2_read_latency : chip_.l2_write_latency;
  }
  const CacheTags& l2() const { return l2_; }

 private:
  const Chip& chip_;
  CacheTags l2_;  // A line's payload is when its fill ends, counted from the first launch.
  Channel l2_channel_;
  Channel hbm_channel_;
  Cycles launch_start_;
  Cycles latest_fill_;
};

}  // namespace pemsim
