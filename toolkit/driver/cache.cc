#include "toolkit/driver/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "sim/archive.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// A file's change time moves with every write, and cannot be set back.
struct Stamp {
  std::string path;
  int64_t changed_ns = 0;
  int64_t size = -1;

  bool operator==(const Stamp&) const = default;
};

Stamp StampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {path};
  return {path, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec, status.st_size};
}

// The stamps are those of the inputs and of the output itself, so the two always belong together.
bool IsCurrent(const fs::path& stamps_file) {
  try {
    const std::string bytes = ReadFile(stamps_file);
    std::string_view rest = bytes;
    std::vector<Stamp> stamps;
    Unpack(rest, stamps);
    return !stamps.empty() &&
           std::ranges::all_of(stamps, [](const Stamp& stamp) { return stamp == StampOf(stamp.path); });
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace

std::optional<fs::path> CacheFolder() {
  fs::path folder;
  if (const auto home = Environment("HOME")) folder = fs::path(*home) / ".cache/pemsim";
  if (const auto caches = Environment("XDG_CACHE_HOME")) folder = fs::path(*caches) / "pemsim";
  std::error_code error;
  if (folder.empty()) return std::nullopt;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  return access(folder.c_str(), W_OK | X_OK) == 0 ? std::optional(fs::absolute(folder)) : std::nullopt;
}

void RemoveOldEntries(const fs::path& cache) {
  constexpr std::chrono::days kKept(30);
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, ignored)) {
    const fs::file_time_type written = entry.last_write_time(ignored);
    if (!ignored && written < fs::file_time_type::clock::now() - kKept) fs::remove_all(entry.path(), ignored);
  }
}

fs::path CachedFile(const Installation& installation, const std::string& key, const std::string& name,
                    const fs::path& fallback, const Builder& build) {
  const fs::path cache = CacheFolder().value_or(fallback);
  const fs::path entry = cache / Fingerprint(key + "\n" + installation.root.string());
  fs::path file = entry / name;
  const fs::path stamps_file = entry / ".stamps";
  if (IsCurrent(stamps_file)) return file;

  RemoveOldEntries(cache);
  const TemporaryDirectory staging(cache);
  const int64_t started_ns = StampOf(staging.path()).changed_ns;
  const fs::path output = staging.path() / "output";
  std::vector<Stamp> stamps = {StampOf(installation.Program()), StampOf(installation.DeviceLibrary())};
  for (const std::string& input : build(output)) stamps.push_back(StampOf(input));
  const bool edited_meanwhile =
      std::ranges::any_of(stamps, [&](const Stamp& stamp) { return stamp.changed_ns > started_ns; });
  fs::create_directories(entry);
  fs::rename(output, file);
  stamps.push_back(StampOf(file));
  std::string bytes;
  Pack(stamps, bytes);
  if (!edited_meanwhile) ReplaceFile(stamps_file, bytes);
  return file;
}

}  // namespace pemsim
