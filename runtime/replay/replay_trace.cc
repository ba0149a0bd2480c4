#include "runtime/replay/replay_trace.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "support/archive.h"
#include "support/files.h"

namespace pemsim {

void AppendToReplayTrace(const std::filesystem::path& folder, const ReplayEntry& entry) {
  std::string bytes;
  Pack(entry, bytes);
  const std::filesystem::path path = folder / fmt::format("replay.{}", getpid());
  if (!(std::ofstream(path, std::ios::binary | std::ios::app) << bytes << std::flush))
    throw UserError(fmt::format("cannot record the launch in {}", path.string()));
}

std::vector<std::vector<ReplayEntry>> ReadReplayTraces(const std::filesystem::path& folder) {
  std::vector<std::vector<ReplayEntry>> traces;
  for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().stem() != "replay") continue;
    const std::string bytes = ReadFile(file.path());
    traces.emplace_back();
    for (std::string_view rest = bytes; !rest.empty();) Unpack(rest, traces.back().emplace_back());
  }
  return traces;
}

}  // namespace pemsim
