#include "toolkit/cache/dependencies.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "support/archive.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/text.h"
#include "toolkit/cache/shortcuts.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

std::string Hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

std::string HashFile(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::array<char, 65536> chunk;
  ssize_t size = 0;
  while ((size = read(file.get(), chunk.data(), chunk.size())) > 0)
    XXH3_128bits_update(state.get(), chunk.data(), size);
  return size < 0 ? "" : Hexadecimal(XXH3_128bits_digest(state.get()));
}

// A file system's clock ticks as seldom as every two seconds. A write within the same tick as the last would
// leave the stamp as it is.
bool IsSettled(const FileStamp& stamp) {
  const auto settled = std::chrono::system_clock::now() - std::chrono::seconds(2);
  return std::chrono::nanoseconds(stamp.changed_ns) < settled.time_since_epoch();
}

// Many results share their libraries and inputs, so a process reads each once.
std::string HashOnce(const std::string& path, const FileStamp& stamp) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::pair<std::string, FileStamp>, std::string>;
  if (!IsSettled(stamp)) return HashFile(path);
  const std::lock_guard lock(mutex);
  const auto [entry, added] = known.try_emplace({path, stamp});
  if (added) entry->second = HashFile(path);
  return entry->second;
}

std::string Listing(const std::string& folder) {
  std::error_code unreadable;
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
    names.insert(entry.path().filename().string() + (entry.is_directory(unreadable) ? "/" : ""));
  return TextDigest(Join({names.begin(), names.end()}, std::string(1, '\0')));
}

// Whoever only looks a file up, as make and Python do with a source, may go by its time.
std::string DescribeFile(const std::string& path, Use use, const FileStamp& stamp) {
  if (use != Use::kLookup) return HashOnce(path, stamp);
  constexpr int64_t kLargestRead = int64_t{16} << 20;
  const std::string contents =
      stamp.size <= kLargestRead ? HashOnce(path, stamp) : fmt::format("{} {}", stamp.size, stamp.changed_ns);
  return fmt::format("{} {}", contents, stamp.modified_ns);
}

// Whether the work can have seen anything there but what is there now.
bool HasChanged(const FileUse& file, const FileStamp& now) {
  if (S_ISREG(now.mode) && file.use == Use::kWrite) return true;
  const bool only_its_kind_counts = S_ISCHR(now.mode) || (S_ISDIR(now.mode) && file.use != Use::kList);
  return only_its_kind_counts ? now.mode != file.before.mode : now != file.before;
}

// What comes out of it is not in the file system.
bool IsChannel(const FileStamp& stamp) {
  return S_ISFIFO(stamp.mode) || S_ISSOCK(stamp.mode) || S_ISBLK(stamp.mode);
}

// Nothing was below a path that was missing, so the entry of that path says it all.
bool IsInNewFolder(const FileUses& files, const std::string& path) {
  for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const auto folder = files.find(path.substr(0, slash));
    if (folder != files.end() && !folder->second.before.exists()) return true;
  }
  return false;
}

// The program or library that holds this code, and so that of whatever work was watched in this process.
std::string OwnCode() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&OwnCode), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  std::error_code replaced;
  return fs::weakly_canonical(*object->l_name == '\0' ? "/proc/self/exe" : object->l_name, replaced);
}

}  // namespace

Dependency Dependency::On(const std::string& path, Use use) {
  const FileStamp stamp = FileStamp::Of(path);
  Dependency dependency{path, use, fmt::format("{:o} ", stamp.mode)};
  std::error_code gone;
  if (S_ISLNK(stamp.mode)) dependency.digest += fs::read_symlink(path, gone);
  if (S_ISDIR(stamp.mode) && use == Use::kList) dependency.digest += Listing(path);
  if (!S_ISREG(stamp.mode)) return dependency;
  if (IsSettled(stamp)) dependency.stamp = stamp;
  dependency.digest += DescribeFile(path, use, stamp);
  return dependency;
}

std::optional<Dependencies> DependenciesOf(const Observation& observation, const fs::path& scratch,
                                           const fs::path& cache) {
  if (!observation.is_complete) return std::nullopt;
  const fs::path real_scratch = fs::weakly_canonical(scratch);
  const fs::path real_cache = fs::weakly_canonical(cache);
  Dependencies dependencies = {Dependency::On(OwnCode())};
  for (const auto& [path, file] : observation.files) {
    const bool is_cache_entry = IsWithin(path, real_cache) &&
                                (file.use == Use::kWrite || IsWithin(path, real_cache / kShortcutsFolder));
    if (is_cache_entry || IsWithin(path, real_scratch) || IsInNewFolder(observation.files, path)) continue;
    dependencies.push_back(Dependency::On(path, file.use));
    // After the reading, so that a change during it shows too.
    const FileStamp now = FileStamp::Of(path);
    if (HasChanged(file, now) || (IsChannel(now) && file.use != Use::kLookup)) return std::nullopt;
  }
  return dependencies;
}

std::vector<std::string> FilesRead(const Dependencies& dependencies) {
  std::vector<std::string> files;
  for (const Dependency& dependency : dependencies) {
    if (dependency.use == Use::kRead) files.push_back(dependency.path);
  }
  return files;
}

std::vector<std::string> FilesRead(const Observation& observation) {
  std::vector<std::string> files;
  for (const auto& [path, file] : observation.files) {
    if (file.use == Use::kRead) files.push_back(path);
  }
  return files;
}

std::string DigestOf(const Dependencies& dependencies) {
  std::string bytes;
  for (const Dependency& dependency : dependencies) {
    Pack(dependency.path, bytes);
    Pack(dependency.digest, bytes);
  }
  return TextDigest(bytes);
}

void SaveDependencies(const Dependencies& dependencies, const fs::path& file) {
  std::string bytes;
  Pack(dependencies, bytes);
  ReplaceFile(file, bytes);
}

std::optional<Dependencies> LoadIfUnchanged(const fs::path& file) {
  Dependencies dependencies;
  try {
    const std::string bytes = ReadFile(file);
    std::string_view rest = bytes;
    Unpack(rest, dependencies);
  } catch (const UserError&) {
    return std::nullopt;
  }
  bool has_new_stamps = false;
  for (Dependency& dependency : dependencies) {
    if (dependency.stamp.exists() && dependency.stamp == FileStamp::Of(dependency.path)) continue;
    const Dependency now = Dependency::On(dependency.path, dependency.use);
    if (now.digest != dependency.digest) return std::nullopt;
    has_new_stamps = has_new_stamps || now.stamp.exists();
    dependency = now;
  }
  if (dependencies.empty()) return std::nullopt;
  try {
    // To a watch around this one, the file would have changed under it.
    if (has_new_stamps && !IsWatched()) SaveDependencies(dependencies, file);
  } catch (const UserError&) {
    return dependencies;
  }
  return dependencies;
}

std::string TextDigest(std::string_view text) { return Hexadecimal(XXH3_128bits(text.data(), text.size())); }

std::string ContentDigest(const std::string& path) {
  std::error_code missing;
  const std::string real = fs::canonical(path, missing);
  return HashOnce(real, FileStamp::Of(real));
}

}  // namespace pemsim
