// What a person at the terminal sees of a long run, and how they stop it.
#pragma once

#include <array>
#include <chrono>
#include <csignal>
#include <string>

#include "sim/probe.h"

namespace pemsim {

// One line on standard error, once a process has simulated for a second.
class ProgressLine : public Probe {
 public:
  Interests interests() const override { return {.blocks = true}; }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockEnd(const BlockEvent& /*event*/) override { ++ended_; }
  void OnProgress(Cycles now) override;

  // Before anything else is printed.
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point began_;
  Clock::time_point due_;
  bool shown_ = false;
  int64_t launches_ = 0;
  std::string symbol_;
  int64_t blocks_ = 0;
  int64_t cores_in_block_ = 1;
  int64_t ended_ = 0;
};

// While it lives, SIGINT and SIGTERM stop the launch rather than the process. The process's own handler gets
// the signal afterwards.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  // If a signal came, ends the process as that does by default.
  static void EndProcessIfSignalled();

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM};
  std::array<struct sigaction, kSignals.size()> before_{};
};

// Stops a launch once such a signal has come.
class InterruptionCheck : public Probe {
 public:
  Interests interests() const override { return {}; }
  void OnProgress(Cycles now) override;
};

}  // namespace pemsim
