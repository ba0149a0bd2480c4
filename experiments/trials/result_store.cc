#include "experiments/trials/result_store.h"

#include <unistd.h>

#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"
#include "toolkit/cache/cache.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string dependencies;  // The name of their file.
  Measurement measurement;
};

}  // namespace

ResultStore::ResultStore() {
  const std::optional<fs::path> cache = CacheFolder();
  if (!cache) return;
  folder_ = *cache / "results";
  std::error_code unwritable;
  fs::create_directories(folder_, unwritable);
  RemoveOldEntries(folder_);
  // The program is here, and not only among the dependencies, since it decides how an entry is read.
  std::string bytes = ContentDigest("/proc/self/exe");
  Pack(geteuid(), bytes);
  for (const auto& [name, value] : TrialVariables()) Pack(std::vector{name, value}, bytes);
  circumstances_ = Fingerprint(bytes);
}

fs::path ResultStore::EntryOf(const Trial& trial) const {
  std::string key = circumstances_;
  Pack(trial, key);
  return folder_ / Fingerprint(key);
}

std::optional<Measurement> ResultStore::Find(const Trial& trial) {
  if (folder_.empty() || !trial.cacheable) return std::nullopt;
  Entry entry;
  try {
    const std::string bytes = ReadFile(EntryOf(trial));
    std::string_view rest = bytes;
    Unpack(rest, entry);
  } catch (const UserError&) {
    return std::nullopt;
  }
  const auto [known, added] = unchanged_.try_emplace(entry.dependencies);
  if (added) known->second = LoadIfUnchanged(folder_ / entry.dependencies).has_value();
  if (!known->second) return std::nullopt;
  entry.measurement.source = Measurement::Source::kStored;
  return std::move(entry.measurement);
}

void ResultStore::Keep(const Trial& trial, const TrialResult& result) {
  if (folder_.empty() || !result.measurement.ok() || !result.dependencies) return;
  try {
    const Entry entry{"files-" + DigestOf(*result.dependencies), result.measurement};
    if (const std::lock_guard lock(mutex_); saved_.insert(entry.dependencies).second)
      SaveDependencies(*result.dependencies, folder_ / entry.dependencies);
    std::string bytes;
    Pack(entry, bytes);
    ReplaceFile(EntryOf(trial), bytes);
  } catch (const UserError&) {
    return;
  }
}

}  // namespace pemsim
