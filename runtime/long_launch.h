// Looks after a launch that takes the host a long time.
#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "sim/probe.h"

namespace pemsim {

// Says where the launch is looping after five seconds, and again each time that its age has doubled.
class LongLaunchNotes : public Probe {
 public:
  // The source line of a site of the running launch; empty if it has none.
  using Locate = std::function<std::string(const LaunchResult&, Site)>;
  using Say = std::function<void(const std::string&)>;

  LongLaunchNotes(Locate locate, Say say) : locate_(std::move(locate)), say_(std::move(say)) {}

  Interests interests() const override { return {}; }
  void OnLaunchStart(const LaunchEvent& event) override { launch_ = &event; }
  void OnProgress(Cycles now) override;

 private:
  using Clock = std::chrono::steady_clock;

  Locate locate_;
  Say say_;
  const LaunchEvent* launch_ = nullptr;
  Clock::time_point began_ = Clock::now();
  std::chrono::seconds due_{5};
  bool is_sampling_ = false;
};

}  // namespace pemsim
