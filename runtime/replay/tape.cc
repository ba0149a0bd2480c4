#include "runtime/replay/tape.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "support/archive.h"
#include "support/files.h"

namespace pemsim {

void AppendToTape(const std::filesystem::path& folder, const TapeEntry& entry) {
  std::string bytes;
  Pack(entry, bytes);
  const std::filesystem::path path = folder / fmt::format("tape.{}", getpid());
  if (!(std::ofstream(path, std::ios::binary | std::ios::app) << bytes << std::flush))
    throw UserError(fmt::format("cannot record the launch in {}", path.string()));
}

std::vector<std::vector<TapeEntry>> ReadTapes(const std::filesystem::path& folder) {
  std::vector<std::vector<TapeEntry>> tapes;
  for (const std::filesystem::directory_entry& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().stem() != "tape") continue;
    const std::string bytes = ReadFile(file.path());
    tapes.emplace_back();
    for (std::string_view rest = bytes; !rest.empty();) Unpack(rest, tapes.back().emplace_back());
  }
  return tapes;
}

}  // namespace pemsim
