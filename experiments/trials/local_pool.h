// Makes trials on this machine, re-timing those that differ from an earlier one in their chip alone.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "experiments/trials/full_run.h"

namespace pemsim {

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
  using OnDone = std::function<void(size_t, TrialResult)>;

  LocalPool(Installation installation, Options options)
      : installation_(std::move(installation)), options_(options) {}

  // The programs must be built. `keep` is empty, or has a folder for each trial; see RunInFull().
  void Run(const std::vector<Trial>& trials, const OnDone& on_done,
           const std::vector<std::string>& keep = {});

 private:
  struct Family {
    size_t waiting = 0;
    std::vector<std::shared_ptr<const TrialResult>> recorded;
  };

  TrialResult Make(const Trial& trial, const std::string& keep);

  Installation installation_;
  Options options_;
  std::mutex mutex_;
  std::map<std::string, Family> families_;
};

}  // namespace pemsim
