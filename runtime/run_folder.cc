#include "runtime/run_folder.h"

#include "config/config.h"
#include "config/describe.h"
#include "sim/archive.h"
#include "sim/files.h"

namespace pemsim {
namespace {

struct Stored {
  std::string soc;
  std::string config;
  int64_t max_cycles = 0;
  bool empty_caches = false;
  ProfileSettings profile;
  CheckLevel check = CheckLevel::kCore;
  bool computes_values = true;
};

}  // namespace

void WriteRunSettings(const std::filesystem::path& folder, const RunSettings& settings) {
  std::string bytes;
  Pack(Stored{settings.chip.name, PlainToml(settings.chip), settings.max_cycles.value_or(Cycles()).count(),
              settings.empty_caches, settings.profile, settings.check, settings.computes_values},
       bytes);
  ReplaceFile(folder / "settings", bytes);
}

RunSettings ReadRunSettings(const std::filesystem::path& folder) {
  const std::string bytes = ReadFile(folder / "settings");
  std::string_view rest = bytes;
  Stored stored;
  Unpack(rest, stored);
  Config config(stored.soc);
  config.OverlayText(stored.config, "the config of pemsim run");
  return {
      config.Validated(),  stored.max_cycles > 0 ? std::optional(Cycles(stored.max_cycles)) : std::nullopt,
      stored.empty_caches, stored.profile,
      stored.check,        stored.computes_values};
}

}  // namespace pemsim
