// Files built from sources, kept until something that went into them changes.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "toolkit/driver/installation.h"

namespace pemsim {

// Empty if there is none that can be written.
std::optional<std::filesystem::path> CacheFolder();
// Those that have not been written for a month.
void RemoveOldEntries(const std::filesystem::path& cache);

// Writes its output to the path, and returns the files and folders that it depends on.
using Builder = std::function<std::set<std::string>(const std::filesystem::path&)>;

// Returns the file called `name` that `build` made for `key`. Several processes may share the cache. If it
// cannot be written, the file goes into `fallback`.
std::filesystem::path CachedFile(const Installation& installation, const std::string& key,
                                 const std::string& name, const std::filesystem::path& fallback,
                                 const Builder& build);

}  // namespace pemsim
