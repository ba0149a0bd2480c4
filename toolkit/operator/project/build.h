// Builds an operator project into one shared library: its host code, its aclnn calls, and its kernels'
// sources.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolkit/cache/cache.h"
#include "toolkit/driver/installation.h"

namespace pemsim {

// These take options of `pemsim cc`, print their warnings, and throw UserError.

// Cached, and without aclnn calls: for `pemsim-op run`. If `op` names an operator, the others need not
// compile.
BuiltFile CachedOperatorLibrary(const Installation& installation, const std::filesystem::path& project,
                                const std::string& op, const std::vector<std::string>& flags,
                                const std::filesystem::path& fallback);

struct PackageOptions {
  std::string project;
  std::vector<std::string> flags;
  std::string output;  // Empty for opp/vendors/<vendor>/op_api.
  std::string vendor;  // Empty for the project's own.
};

struct Package {
  std::filesystem::path folder;  // With include/ and lib/.
  std::vector<std::string> headers;
};

// An earlier package stays as it was if the build fails.
Package BuildPackage(const Installation& installation, const PackageOptions& options);

}  // namespace pemsim
