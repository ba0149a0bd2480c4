// The state of the files that a result was made from: while it holds, so does the result.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "toolkit/cache/file_watch.h"

namespace pemsim {

struct Dependency {
  std::string path;
  Use use = Use::kLookup;
  std::string digest;  // Of all that this use could learn: that nothing is there, a link's target, contents.
  FileStamp stamp;     // While a file has it, its contents need no reading.

  // Of the path as it is now.
  static Dependency On(const std::string& path, Use use = Use::kRead);
};

using Dependencies = std::vector<Dependency>;

// Call it when the work has ended. What the work did in `scratch` does not count, nor what it wrote in
// `cache`, nor any Shortcut. Empty if the work cannot be known to give the same again: it was not seen in
// full, a file changed under it, or it left something changed, which a stored result would not do.
std::optional<Dependencies> DependenciesOf(const Observation& observation,
                                           const std::filesystem::path& scratch,
                                           const std::filesystem::path& cache);

// The paths that were opened for reading, whether or not a file was there.
std::vector<std::string> FilesRead(const Dependencies& dependencies);
std::vector<std::string> FilesRead(const Observation& observation);

// The same for the same digests, whatever the stamps.
std::string DigestOf(const Dependencies& dependencies);

// Throws UserError.
void SaveDependencies(const Dependencies& dependencies, const std::filesystem::path& file);
// Empty unless the file can be read and all that it lists is unchanged. It brings the file's stamps up to
// date, so that a new checkout is read only once.
std::optional<Dependencies> LoadIfUnchanged(const std::filesystem::path& file);

// A fast hash of a file's contents, the same on every host. Empty if it cannot be read.
std::string ContentDigest(const std::string& path);
// That of a file which holds `text`.
std::string TextDigest(std::string_view text);

}  // namespace pemsim
