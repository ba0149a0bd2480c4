// Makes trials on this machine, re-timing those that differ from an earlier one in their chip alone.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "experiments/trials/full_run.h"

namespace pemsim {

// As InParallel, but after a signal to stop no more work is begun.
void ParallelFor(size_t count, int64_t threads, const std::function<void(size_t)>& work);

// While one lives, SIGINT and SIGTERM let the work in hand end tidily. A second signal kills as usual.
class StopGuard {
 public:
  StopGuard();
  StopGuard(const StopGuard&) = delete;
  StopGuard& operator=(const StopGuard&) = delete;
  ~StopGuard();

  static bool Requested();
};

// The same for trials that one recording may serve.
std::string FamilyOf(Trial trial);

class LocalPool {
 public:
  struct Options {
    int64_t threads = 1;
    bool retimes = true;
    bool keeps_recordings = false;  // For later calls, so even a lone trial is recorded.
  };
  // It is called from any thread.
  using OnDone = std::function<void(size_t, Measurement)>;

  LocalPool(Installation installation, Options options)
      : installation_(std::move(installation)), options_(options) {}

  // The programs must be built. `keep` is empty, or has a folder for each trial; see RunInFull().
  void Run(const std::vector<Trial>& trials, const OnDone& on_done,
           const std::vector<std::string>& keep = {});

 private:
  struct Family {
    size_t waiting = 0;
    std::vector<std::shared_ptr<const Recording>> recordings;
  };

  Measurement Make(const Trial& trial, const std::string& keep);

  Installation installation_;
  Options options_;
  std::mutex mutex_;
  std::map<std::string, Family> families_;
};

}  // namespace pemsim
