#include "runtime/host_limits.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "sim/finding.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace pemsim {
namespace {

std::optional<int64_t> FromEnvironment(const char* name, int64_t least = 1, int64_t most = 1024) {
  const std::optional<std::string> text = Environment(name);
  if (!text) return std::nullopt;
  const int64_t number = ParseWhole(*text).value_or(-1);
  if (number >= least && number <= most) return number;
  throw UserError(
      fmt::format("{} is {}, but must be a whole number from {} to {}", name, *text, least, most));
}

}  // namespace

int64_t ValueThreads() {
  constexpr int64_t kMostByDefault = 8;  // More gain little, since timing stays on one.
  return FromEnvironment("PEMSIM_THREADS").value_or(std::min(Processors(), kMostByDefault));
}

Bytes DeviceMemoryLimit() {
  if (const std::optional<int64_t> gib = FromEnvironment("PEMSIM_MEMORY_GIB")) return Bytes(*gib << 30);
  int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (access(path, R_OK) == 0) bytes = std::min(bytes, ParseWhole(ReadFile(path)).value_or(bytes));
  }
  return Bytes(bytes / 4 * 3);
}

std::chrono::seconds CollectiveTimeout() {
  // As on a card, 0 means no limit.
  const int64_t seconds = FromEnvironment("HCCL_EXEC_TIMEOUT", 0, INT32_MAX).value_or(60);
  return std::chrono::seconds(seconds == 0 ? INT32_MAX : seconds);
}

}  // namespace pemsim
