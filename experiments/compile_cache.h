// Programs built from source files, kept until something that went into them changes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolkit/driver/installation.h"

namespace pemsim {

// Returns the program for `arguments`, which are those of `pemsim cc` without -o. Several processes may
// share the cache. If it cannot be written, the program goes into `fallback`.
std::filesystem::path CachedProgram(const Installation& installation,
                                    const std::vector<std::string>& arguments,
                                    const std::filesystem::path& fallback);

}  // namespace pemsim
