// The discrete-event queue.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "sim/units.h"

namespace pemsim {

// The order within a cycle: data moves before anything can look at it.
enum class Phase : uint8_t { kData, kControl };

class EventQueue;

// Something that acts at simulated times. It has at most one pending event.
class Process {
 public:
  Process(EventQueue& queue, Phase phase);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  // kNever if there is no pending event.
  Cycles next_event() const { return next_event_; }

  // Asks for Run() at `time`, unless an earlier event is pending. `time` must not be in the past.
  void WakeAt(Cycles time);

 protected:
  Cycles now() const;

 private:
  friend class EventQueue;
  virtual void Run() = 0;

  EventQueue& queue_;
  uint32_t order_;
  Cycles next_event_ = kNever;
};

// Runs processes by cycle, then by phase, then in the order they were created.
class EventQueue {
 public:
  Cycles now() const { return now_; }

  // That of the first event; kNever if there is none.
  Cycles NextTime() const { return events_[1] == kNoEvent ? kNever : TimeOf(events_[1]); }

  // Runs events up to and including `limit`. Returns false if later ones remain.
  bool RunUntil(Cycles limit);

 private:
  friend class Process;
  static constexpr int kIndexBits = 15;
  static constexpr int kOrderBits = kIndexBits + 1;
  static constexpr uint64_t kNoEvent = UINT64_MAX;

  static Cycles TimeOf(uint64_t event) { return Cycles(static_cast<int64_t>(event >> kOrderBits)); }
  static size_t IndexOf(uint64_t event) { return event & ((1U << kIndexBits) - 1); }

  void Add(Process& process);

  void Set(size_t index, uint64_t event) {
    size_t node = events_.size() / 2 + index;
    for (events_[node] = event; node > 1; node /= 2)
      events_[node / 2] = event = std::min(event, events_[node ^ 1]);
  }

  // An event is its cycle above its process's order, so that plain integers sort as events do. They form a
  // tournament, which unlike a heap needs no branch: the second half has that of each process, and node n
  // the earlier of nodes 2n and 2n + 1.
  std::vector<uint64_t> events_{kNoEvent, kNoEvent};
  std::vector<Process*> processes_;
  Cycles now_;
};

inline Cycles Process::now() const { return queue_.now_; }

inline void Process::WakeAt(Cycles time) {
  if (time >= next_event_) return;
  next_event_ = time;
  queue_.Set(EventQueue::IndexOf(order_),
             (static_cast<uint64_t>(time.count()) << EventQueue::kOrderBits) | order_);
}

}  // namespace pemsim
