// Whole-file reading and writing. Failures throw UserError with the path and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace pemsim {

std::string ReadFile(const std::filesystem::path& path);

// Readers see the old contents or the new, never a part. A symbolic link at `path` is replaced, not followed.
void ReplaceFile(const std::filesystem::path& path, std::string_view contents,
                 std::filesystem::perms permissions = std::filesystem::perms(0644));

// A private directory that is removed with its contents.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace pemsim
