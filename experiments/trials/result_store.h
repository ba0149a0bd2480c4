// Measurements that passed, on disk. An interrupted sweep carries on from them too.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "experiments/trials/full_run.h"

namespace pemsim {

// A result holds while the trial, the environment, and every path that its run used or looked for are as they
// were. Threads and processes may share a store. One that cannot be read or written merely holds nothing.
class ResultStore {
 public:
  ResultStore();

  // For a trial whose program is built. A store reads each file once, so make all these calls before any run.
  std::optional<Measurement> Find(const Trial& trial);
  void Keep(const Trial& trial, const TrialResult& result);

 private:
  std::filesystem::path EntryOf(const Trial& trial) const;

  std::filesystem::path folder_;  // Empty if there is no cache.
  std::string circumstances_;     // What all trials share.
  // Many results have the same dependencies, which lie in one file. These go by that file's name.
  std::map<std::string, bool> unchanged_;
  std::set<std::string> saved_;
  std::mutex mutex_;
};

}  // namespace pemsim
