#include "toolkit/cache/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "support/archive.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCacheVariable = "PEMSIM_CACHE";

// The folders of PATH that have one of the tools, and then the system's. Others can change nothing.
std::vector<std::string> ToolFolders() {
  const std::string path = Environment("PATH").value_or("");
  std::vector<std::string> folders;
  const auto add = [&](const fs::path& folder) {
    std::error_code missing;
    const std::string real = fs::canonical(folder / ".", missing);
    if (!missing && std::ranges::count(folders, real) == 0) folders.push_back(real);
  };
  for (const fs::path folder : Split(path, ':')) {
    const auto is_there = [&](const char* tool) { return access((folder / tool).c_str(), X_OK) == 0; };
    if (std::ranges::any_of(kBuildTools, is_there)) add(folder);
  }
  add("/usr/bin");
  add("/bin");
  return folders;
}

// Those that clang's and the loader's manuals list, and those that find the tools and their settings.
Variables BuildVariables() {
  Variables variables = {{"PATH", Join(ToolFolders(), ":")}};
  for (const char* name :
       {"HOME", "PWD", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
        "LD_RUN_PATH", "LD_LIBRARY_PATH", "CCC_OVERRIDE_OPTIONS", "SOURCE_DATE_EPOCH"}) {
    if (const std::optional<std::string> value = Environment(name)) variables[name] = *value;
  }
  // It only spells the working folder, for debug information. Any other value has no effect.
  std::error_code missing;
  if (!fs::equivalent(variables["PWD"], ".", missing) || variables["PWD"] == fs::current_path(missing))
    variables.erase("PWD");
  return variables;
}

// The file is among its own dependencies, so the two always belong together.
bool Store(const fs::path& output, Dependencies dependencies, const fs::path& file, const fs::path& record) {
  try {
    fs::create_directories(file.parent_path());
    ReplaceFile(file, ReadFile(output), fs::status(output).permissions());
    dependencies.push_back(Dependency::On(file));
    if (ContentDigest(file) != ContentDigest(output)) return false;
    SaveDependencies(dependencies, record);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::optional<fs::path> CacheFolder() {
  fs::path folder;
  if (const auto home = Environment("HOME")) folder = fs::path(*home) / ".cache/pemsim";
  if (const auto caches = Environment("XDG_CACHE_HOME")) folder = fs::path(*caches) / "pemsim";
  if (const auto own = Environment(kCacheVariable)) folder = *own;
  std::error_code error;
  if (folder.empty()) return std::nullopt;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  return access(folder.c_str(), W_OK | X_OK) == 0 ? std::optional(fs::absolute(folder)) : std::nullopt;
}

void RemoveOldEntries(const fs::path& cache) {
  constexpr std::chrono::days kKept(30);
  // Whatever is being watched would come to depend on all that the cache holds.
  if (IsWatched()) return;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache, ignored)) {
    const fs::file_time_type written = entry.last_write_time(ignored);
    if (!ignored && written < fs::file_time_type::clock::now() - kKept) fs::remove_all(entry.path(), ignored);
  }
}

EmptyCache::EmptyCache() : before_(Environment(kCacheVariable)) {
  setenv(kCacheVariable, folder_.path().c_str(), 1);
}

EmptyCache::~EmptyCache() { setenv(kCacheVariable, before_.value_or("").c_str(), 1); }

Command BuildStep(std::vector<std::string> arguments) {
  Command command{
      .arguments = std::move(arguments), .environment = BuildVariables(), .inherits_environment = false};
  if (const std::optional<std::string> folder = Environment("TMPDIR"))
    command.environment["TMPDIR"] = *folder;
  return command;
}

BuiltFile CachedFile(const std::string& key, const std::string& name, const fs::path& fallback,
                     const Builder& build) {
  std::string identity = key;
  for (const auto& [variable, value] : BuildVariables()) Pack(std::vector{variable, value}, identity);
  const fs::path cache = CacheFolder().value_or(fallback);
  const fs::path entry = cache / Fingerprint(identity);
  const fs::path record = entry / ".dependencies";
  if (const std::optional<Dependencies> known = LoadIfUnchanged(record))
    return {entry / name, FilesRead(*known)};

  RemoveOldEntries(cache);
  const fs::path staging = TemporaryDirectory(fallback).Release();
  const fs::path output = staging / name;
  const Observation observation = WatchFiles([&] { build(output); });
  const std::optional<Dependencies> dependencies = DependenciesOf(observation, fallback, cache);
  if (!dependencies) return {output, FilesRead(observation)};
  const bool is_stored = Store(output, *dependencies, entry / name, record);
  return {is_stored ? entry / name : output, FilesRead(observation)};
}

}  // namespace pemsim
