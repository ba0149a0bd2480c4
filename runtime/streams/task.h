// What a stream does, one after another: launches, copies, events, markers and collectives.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/observer.h"
#include "sim/vector_clock.h"

namespace pemsim {

// For each stream, the ticket of its last task that is known to have ended.
using StreamClock = VectorClock<StreamPlace, Epoch>;

inline bool Covers(const StreamClock& clock, StreamPlace place, Epoch ticket) {
  const Epoch* known = clock.Find(place);
  return known != nullptr && *known >= ticket;
}

// Times are cycles of its device. With nothing overridden, it takes none and does nothing.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  // A launch can start only at the device's present time, and only once there is room for it.
  virtual bool NeedsCores() const { return false; }
  virtual bool CanStart() const { return true; }
  virtual void Start() {}
  // Empty until it is known.
  virtual std::optional<Cycles> End() { return start; }
  // Called when the clock has come to its end.
  virtual void Finish(Cycles /*end*/) {}

  // Whether its end may depend on another device.
  virtual bool LooksAbroad() const { return false; }
  // Makes End() known. It is told why waiting is of no use.
  virtual void GiveUp(const std::string& /*why*/) {}

  // The stream fills these in.
  StreamPlace place;
  Epoch ticket = 0;   // Numbers the tasks of the process in the order of submission.
  Cycles start;       // Until it has started, when it was submitted.
  StreamClock known;  // What happens before it, and itself. A task that waits for others adds what they knew.
};

// Calls a function when its stream comes to it.
class Callback : public Task {
 public:
  explicit Callback(std::function<void(const Task&)> call) : call_(std::move(call)) {}
  void Finish(Cycles /*end*/) override { call_(*this); }

 private:
  std::function<void(const Task&)> call_;
};

}  // namespace pemsim
