// A core's port to global memory, with its limits on outstanding requests.
#pragma once

#include <deque>
#include <vector>

#include "memory/memory_system.h"
#include "sim/probe.h"

namespace pemsim {

// One global access on its way through the bus.
class BusTransfer {
 public:
  // Its requests leave no earlier than `start` and no faster than `rate`.
  BusTransfer(const Access& access, Rate rate, Cycles start)
      : access_(access), rate_(rate), port_free_(ToTicks(start)), end_(start) {}

  bool sent() const { return piece_ == access_.Pieces(); }
  // When the next request can leave; once all are sent, when the last has left.
  Cycles port_free() const { return CeilCycles(port_free_); }

  // These are final once all requests are sent.
  Cycles end() const { return end_; }
  // Until the last request has left.
  TimeSplit Sending() const;
  // The waits from then until the end, beyond the latency of a hit.
  TimeSplit Tail() const;

 private:
  friend class Bus;

  Access access_;
  Rate rate_;
  int64_t piece_ = 0;
  Bytes offset_;
  Ticks port_free_;
  Ticks sending_;
  TimeSplit stalls_;
  Cycles end_;
  Cycles unloaded_end_;  // Had the last request hit and met no queue.
  Response slowest_;
};

class Bus {
 public:
  // Hits and misses are counted into `sites`.
  Bus(const Chip& chip, MemorySystem& memory, std::vector<Counters>& sites, const Probes& probes,
      int32_t core)
      : chip_(chip), memory_(memory), sites_(sites), probes_(probes), core_(core) {}

  // Sends a burst: the requests that can leave soon after `now`.
  void SendBurst(Cycles now, BusTransfer& transfer, Site site);

  // A request of the scalar data cache, which has its own path and no part in the limits.
  Response SendOne(Cycles now, const Request& request, Site site);

 private:
  // Requests are answered in order, so the oldest one frees the next place.
  using Window = std::deque<Response>;

  static void WaitForPlace(BusTransfer& transfer, const Response& oldest);
  void Send(Cycles now, BusTransfer& transfer, Window& window, Site site);
  void Count(const Request& request, const Response& response, Site site) const;

  const Chip& chip_;
  MemorySystem& memory_;
  std::vector<Counters>& sites_;
  const Probes& probes_;
  int32_t core_;
  Window reads_;
  Window writes_;
};

}  // namespace pemsim
