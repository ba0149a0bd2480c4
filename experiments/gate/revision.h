// Other revisions of the git repository that a suite lies in. The repository is only read.
#pragma once

#include <filesystem>
#include <string>

namespace pemsim {

// Empty if `folder` is in no repository.
std::string HeadCommit(const std::filesystem::path& folder);

// Unpacks the revision into the cache, or else into `scratch`, and returns the counterpart of `folder` there.
// Throws UserError.
std::filesystem::path CheckOut(const std::filesystem::path& folder, const std::string& revision,
                               const std::filesystem::path& scratch);

}  // namespace pemsim
