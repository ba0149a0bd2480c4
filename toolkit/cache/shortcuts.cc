#include "toolkit/cache/shortcuts.h"

#include <algorithm>
#include <vector>

#include "support/files.h"
#include "toolkit/cache/cache.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Those that were asked for just once count too. A round of more keys than this then makes none in vain.
constexpr size_t kMostEntries = 24;

// An entry is a folder. Once the file has been made, its record holds the file's digest, or else this.
constexpr const char* kImpossible = "none";

void RemoveLeastRecent(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  std::error_code removed;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    entries.emplace_back(entry.last_write_time(removed), entry.path());
  std::ranges::sort(entries, std::greater());
  for (size_t i = kMostEntries; i < entries.size(); ++i) fs::remove_all(entries[i].second, removed);
}

std::optional<fs::path> FileOf(const fs::path& entry, const ShortcutMaker& make) {
  const bool is_new = fs::create_directories(entry);
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  if (is_new) {
    RemoveLeastRecent(entry.parent_path());
    return std::nullopt;
  }
  fs::path file = entry / "file";
  const fs::path record = entry / "record";
  if (fs::exists(record)) {
    const std::string digest = ReadFile(record);
    if (digest == kImpossible) return std::nullopt;
    if (!digest.empty() && digest == ContentDigest(file)) return file;
  }
  const std::optional<std::string> contents = make();
  if (contents) ReplaceFile(file, *contents);
  ReplaceFile(record, contents ? TextDigest(*contents) : kImpossible);
  return contents ? std::optional(file) : std::nullopt;
}

}  // namespace

std::optional<fs::path> Shortcut(const std::string& key, const ShortcutMaker& make) {
  const std::optional<fs::path> cache = CacheFolder();
  try {
    return cache ? FileOf(*cache / kShortcutsFolder / TextDigest(key), make) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace pemsim
