// Runs the streams of a process on the clocks of their devices, and keeps what the host knows of them.
#pragma once

#include <functional>
#include <map>
#include <thread>

#include "runtime/streams/stream.h"

namespace pemsim {

class Device;

// Some streams: one, those of a device, or all.
struct StreamChoice {
  std::optional<int32_t> device;
  std::optional<uint32_t> stream;

  bool Has(StreamPlace place) const {
    return device.value_or(place.device) == place.device && stream.value_or(place.stream) == place.stream;
  }
};

// The host's own code takes no simulated time, so clocks move only while the host waits, and only as far as
// it does. Its threads count as one agent, since their own locks and joins cannot be seen.
class Scheduler {
 public:
  explicit Scheduler(std::function<Device&(int32_t)> device_at) : device_at_(std::move(device_at)) {}

  void Add(StreamPlace place, std::unique_ptr<Task> task);
  bool IsIdle(const StreamChoice& choice) const;

  // Runs until `is_done`, or until all that is left waits for another rank. It moves the clocks of other
  // devices only if `device` needs them. Returns whether anything happened.
  bool RunUntil(int32_t device, const std::function<bool()>& is_done);
  // Starts and finishes what is due, and moves no clock.
  void CatchUp();
  void GiveUp(const std::string& why);

  // The host has waited until `time`, and knows from now on that these tasks have ended.
  void Learn(const StreamClock& known, Cycles time);
  // The same for all that these streams have finished.
  void Learn(const StreamChoice& choice);
  // Whether the host knows that every task so far has ended.
  bool KnowsAll() const { return streams_.empty(); }
  bool IsOnlyBusyStream(StreamPlace place) const;

  // The simulated time of the calling thread.
  Cycles HostTime() const;

 private:
  bool StepAStream();
  bool WaitsAbroad(int32_t device) const;
  bool AdvanceDevice(int32_t number);
  bool AdvanceSomeDevice(int32_t wanted);

  std::function<Device&(int32_t)> device_at_;
  std::map<StreamPlace, Stream> streams_;  // Those with tasks whose end the host does not know of.
  Epoch last_ticket_ = 0;
  StreamClock host_knows_;
  std::map<std::thread::id, Cycles> host_times_;
};

}  // namespace pemsim
