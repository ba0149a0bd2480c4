// The processes below this one, and how to wait for them or end them.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace pemsim {

struct LiveProcess {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  std::string name;
};

using ProcessFilter = std::function<bool(const LiveProcess&)>;

// All, or those that pass the filter. Orphans are among them only while a StopGuard lives.
std::vector<LiveProcess> Descendants(const ProcessFilter& filter = {});

// Gives them time to end by themselves for as long as `is_patient` allows, and then kills them.
void EndDescendants(const ProcessFilter& filter, const std::function<bool()>& is_patient);

// Sends SIGTERM, and soon after it SIGKILL.
void TerminateDescendants(const ProcessFilter& filter = {});

// Waits for what a program has left in the background, since that may still launch kernels: to their end for
// processes that have loaded the simulator, a few seconds for others, and not at all for daemons.
// `is_patient` is asked many times a second. Returns the names of those, daemons aside, that are still there.
std::vector<std::string> AwaitBackground(const ProcessFilter& filter,
                                         const std::function<bool()>& is_patient);

// Tells whether some time has passed since it was made.
class Countdown {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Countdown(Clock::duration length) : end_(Clock::now() + length) {}
  bool expired() const { return Clock::now() >= end_; }

 private:
  Clock::time_point end_;
};

}  // namespace pemsim
