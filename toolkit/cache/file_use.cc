#include "toolkit/cache/file_use.h"

#include <sys/stat.h>

namespace pemsim {

FileStamp FileStamp::Of(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {status.st_mode, status.st_ino, status.st_size, nanoseconds(status.st_ctim),
          nanoseconds(status.st_mtim)};
}

}  // namespace pemsim
