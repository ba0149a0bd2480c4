#include "sim/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "sim/finding.h"

namespace pemsim {
namespace {

constexpr int64_t kLargestFile = int64_t{4} << 30;
// A pipe or a device, which may never end.
constexpr size_t kLargestStream = size_t{256} << 20;

[[noreturn]] void Fail(std::string_view action, const std::filesystem::path& path, int error) {
  throw UserError(
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error)));
}

}  // namespace

std::string ReadFile(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) Fail("read", path, errno);
  struct stat status{};
  const bool regular = fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode);
  if (status.st_size > kLargestFile)
    throw UserError(
        fmt::format("cannot read {}: it is larger than {} GiB", path.string(), kLargestFile >> 30));
  std::string contents;
  contents.reserve(regular ? status.st_size : 0);
  std::array<char, 65536> chunk;
  while (const size_t size = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    if (!regular && contents.size() + size > kLargestStream)
      throw UserError(
          fmt::format("cannot read {}: it goes on beyond {} MiB", path.string(), kLargestStream >> 20));
    contents.append(chunk.data(), size);
  }
  if (std::ferror(file.get()) != 0) Fail("read", path, errno);
  return contents;
}

void ReplaceFile(const std::filesystem::path& path, std::string_view contents,
                 std::filesystem::perms permissions) {
  std::string temporary = path.string() + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) Fail("write", path, errno);
  int error = fchmod(file, static_cast<mode_t>(permissions)) == 0 ? 0 : errno;
  while (error == 0 && !contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written >= 0) {
      contents.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && std::rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error == 0) return;
  unlink(temporary.c_str());
  Fail("write", path, error);
}

TemporaryDirectory::TemporaryDirectory(const std::filesystem::path& parent) {
  std::string name = std::filesystem::absolute(parent) / "pemsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) Fail("create a directory in", parent, errno);
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace pemsim
