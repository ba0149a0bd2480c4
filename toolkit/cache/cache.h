// Files built from sources, kept until something that went into them changes.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "support/files.h"
#include "toolkit/cache/dependencies.h"
#include "toolkit/process/process.h"

namespace pemsim {

// Empty if there is none that can be written.
std::optional<std::filesystem::path> CacheFolder();
// Those that have not been written for a month.
void RemoveOldEntries(const std::filesystem::path& cache);

// While one lives, this process and its children have a cache that starts empty. Make it before any thread
// that reads the environment.
class EmptyCache {
 public:
  EmptyCache();
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;
  ~EmptyCache();

 private:
  TemporaryDirectory folder_;
  std::optional<std::string> before_;
};

inline constexpr const char* kCompiler = "clang++-19";
inline constexpr const char* kLinker = "ld.lld-19";
inline constexpr std::array kBuildTools = {kCompiler, kLinker, "ar", "as"};

// A step of a build. It inherits only the variables that compilers and linkers read, so no other can change
// what it makes.
Command BuildStep(std::vector<std::string> arguments);

// Writes its output to the path. It must start its programs as BuildSteps.
using Builder = std::function<void(const std::filesystem::path&)>;

struct BuiltFile {
  std::filesystem::path path;
  std::vector<std::string> read;  // The files that were read for it, as far as that is known.
};

// Returns the file called `name` that `build` makes. It is built again unless `key`, the variables of a
// BuildStep, and every path that the build used or looked for are as they were. Several processes may share
// the cache. If it cannot take the file, that lies in `fallback`, a temporary folder.
BuiltFile CachedFile(const std::string& key, const std::string& name, const std::filesystem::path& fallback,
                     const Builder& build);

}  // namespace pemsim
