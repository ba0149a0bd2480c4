#include "experiments/trials/result_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "runtime/run_folder.h"
#include "sim/archive.h"
#include "sim/files.h"
#include "sim/text.h"
#include "toolkit/driver/cache.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

// Inputs can be large, so this is a fast hash rather than Fingerprint().
std::string HashOf(const fs::path& path) {
  std::error_code missing;
  if (fs::is_directory(path, missing)) {
    std::set<fs::path> names(fs::directory_iterator(path), {});
    std::string listing;
    for (const fs::path& name : names) listing += name.filename().string() + '\0' + HashOf(name);
    return Fingerprint(listing);
  }
  if (!fs::is_regular_file(path, missing)) return "none";
  std::ifstream file(path, std::ios::binary);
  std::string hashes;
  std::string chunk(size_t{1} << 18, '\0');
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0)
    Pack(std::hash<std::string_view>()({chunk.data(), static_cast<size_t>(file.gcount())}), hashes);
  return Fingerprint(hashes);
}

fs::file_time_type WriteTime(const fs::path& path) {
  std::error_code missing;
  return fs::last_write_time(path, missing);
}

// A script can run anything, so nothing says when its result is out of date.
bool IsCompiled(const std::string& program) {
  std::string magic(4, '\0');
  std::ifstream(program, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF" && !IsSystemFile(program);
}

}  // namespace

struct ResultStore::Entry {
  std::vector<SourceStamp> files;  // With their digests.
  Measurement measurement;
};

std::vector<std::string> NamedPaths(const Trial& trial) {
  std::vector<std::string> words(trial.command.begin() + 1, trial.command.end());
  const std::string scripts = trial.setup + " " + trial.verify;
  for (const std::string_view word : Split(scripts, ' ')) words.emplace_back(word);
  std::vector<std::string> paths;
  for (std::string& word : words) {
    std::erase_if(word, [](char c) { return c == '\'' || c == '"' || c == ';' || c == '\n'; });
    const std::string path =
        word.starts_with('/') ? word : word.substr(std::min(word.find("=/"), word.size() - 1) + 1);
    std::error_code missing;
    if (path.starts_with('/') && fs::is_regular_file(path, missing)) paths.push_back(path);
  }
  return paths;
}

ResultStore::ResultStore(const Installation& installation, bool uses_cache, const std::string& journal) {
  const std::optional<fs::path> folder = CacheFolder();
  if (!folder) return;
  if (uses_cache) cache_ = *folder / "results";
  if (!journal.empty()) journal_ = *folder / ("journal-" + journal);
  for (const fs::path& path : {cache_, journal_}) {
    if (!path.empty()) fs::create_directories(path);
  }
  if (uses_cache) RemoveOldEntries(cache_);
  simulator_ = Digest(installation.Program()) + Digest(installation.Libraries() / "libascendcl.so") +
               Environment("LD_LIBRARY_PATH").value_or("");
}

std::string ResultStore::Digest(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto [entry, added] = digests_.try_emplace(path);
  if (added) {
    written_[path] = WriteTime(path);
    entry->second = HashOf(path);
  }
  return entry->second;
}

std::string ResultStore::KeyOf(const Trial& trial) {
  std::string key = simulator_ + Digest(trial.command.front());
  Pack(trial, key);
  for (const Input& input : trial.inputs) key += Digest(input.path);
  return Fingerprint(key);
}

std::optional<Measurement> ResultStore::Read(const fs::path& file) {
  Entry entry;
  try {
    const std::string bytes = ReadFile(file);
    std::string_view rest = bytes;
    Unpack(rest, entry);
  } catch (const UserError&) {
    return std::nullopt;
  }
  if (std::ranges::any_of(entry.files,
                          [&](const SourceStamp& stamp) { return Digest(stamp.path) != stamp.fingerprint; }))
    return std::nullopt;
  entry.measurement.source = Measurement::Source::kStored;
  return entry.measurement;
}

std::optional<Measurement> ResultStore::Find(const Trial& trial) {
  for (const std::string& path : NamedPaths(trial)) Digest(path);
  const std::string key = KeyOf(trial);
  const std::optional<Measurement> journalled = journal_.empty() ? std::nullopt : Read(journal_ / key);
  return journalled || cache_.empty() ? journalled : Read(cache_ / key);
}

void ResultStore::Keep(const Trial& trial, const Measurement& measurement) {
  if (measurement.verdict == Verdict::kLost) return;
  bool cacheable = measurement.ok() && trial.cacheable && IsCompiled(trial.command.front());
  Entry entry{.measurement = measurement};
  for (const std::string& path : measurement.libraries) entry.files.push_back({path, Digest(path)});
  for (const std::string& path : NamedPaths(trial)) {
    std::unique_lock lock(mutex_);
    // A file that runs write to is no input, and a run with such an effect must be made again.
    const bool is_output = !written_.contains(path) || written_[path] != WriteTime(path);
    lock.unlock();
    if (!is_output) entry.files.push_back({path, Digest(path)});
    cacheable = cacheable && !is_output;
  }
  std::string bytes;
  Pack(entry, bytes);
  const std::string key = KeyOf(trial);
  std::error_code missing;
  if (fs::is_directory(journal_, missing)) ReplaceFile(journal_ / key, bytes);
  if (cacheable && !cache_.empty()) ReplaceFile(cache_ / key, bytes);
}

void ResultStore::DropJournal() const {
  std::error_code ignored;
  if (!journal_.empty()) fs::remove_all(journal_, ignored);
}

}  // namespace pemsim
