#include "runtime/run_folder.h"

#include "config/config.h"
#include "config/describe.h"
#include "support/archive.h"
#include "support/files.h"

namespace pemsim {
namespace {

struct Stored {
  std::string soc;
  std::string config;
  LaunchSettings launches;
};

}  // namespace

void WriteRunSettings(const std::filesystem::path& folder, const RunSettings& settings) {
  std::string bytes;
  Pack(Stored{settings.chip.name, PlainToml(settings.chip), settings}, bytes);
  ReplaceFile(folder / "settings", bytes);
}

RunSettings ReadRunSettings(const std::filesystem::path& folder) {
  const std::string bytes = ReadFile(folder / "settings");
  std::string_view rest = bytes;
  Stored stored;
  Unpack(rest, stored);
  Config config(stored.soc);
  config.OverlayText(stored.config, "the config of pemsim run");
  return {std::move(stored.launches), config.Validated()};
}

}  // namespace pemsim
