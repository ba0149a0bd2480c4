// Measurements on disk: a cache of those that passed, and a journal of all that an unfinished run has made.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "experiments/trials/trial.h"
#include "toolkit/driver/installation.h"

namespace pemsim {

// The files that a trial's command and shell commands name by absolute path.
std::vector<std::string> NamedPaths(const Trial& trial);

// A result holds while pemsim, the trial, and the contents of its program, libraries, inputs and named files
// are what they were. Threads and processes may share a store.
class ResultStore {
 public:
  // `journal` names the run; with an empty one nothing is journalled.
  ResultStore(const Installation& installation, bool uses_cache, const std::string& journal);

  // For a trial whose program is built. Call it before running the trial, too.
  std::optional<Measurement> Find(const Trial& trial);
  void Keep(const Trial& trial, const Measurement& measurement);
  void DropJournal() const;

 private:
  struct Entry;

  std::string KeyOf(const Trial& trial);
  // As it was when first asked for.
  std::string Digest(const std::string& path);
  std::optional<Measurement> Read(const std::filesystem::path& file);

  std::filesystem::path cache_;  // Either may be empty.
  std::filesystem::path journal_;
  std::string simulator_;
  std::mutex mutex_;
  std::map<std::string, std::string> digests_;
  std::map<std::string, std::filesystem::file_time_type> written_;
};

}  // namespace pemsim
