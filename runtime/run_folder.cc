#include "runtime/run_folder.h"

#include <link.h>

#include <fstream>
#include <set>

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
  bool records_tape = false;
  std::vector<std::string> plugins;
};

}  // namespace

void WriteRunSettings(const std::filesystem::path& folder, const RunSettings& settings) {
  std::string bytes;
  Pack(Stored{settings.chip.name, PlainToml(settings.chip), settings.max_cycles.value_or(Cycles()).count(),
              settings.empty_caches, settings.profile, settings.check, settings.computes_values,
              settings.records_tape, settings.plugins},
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
      stored.check,        stored.computes_values,
      stored.records_tape, stored.plugins};
}

bool IsSystemFile(std::string_view path) {
  return !path.starts_with('/') || path.starts_with("/lib") || path.starts_with("/bin/") ||
         path.starts_with("/usr/lib") || path.starts_with("/usr/bin/");
}

void NoteLoadedFiles(const std::filesystem::path& folder) {
  std::string list;
  const auto add = [](dl_phdr_info* object, size_t /*size*/, void* to) {
    std::error_code missing;
    const std::string path = std::filesystem::canonical(
        *object->dlpi_name == '\0' ? "/proc/self/exe" : object->dlpi_name, missing);
    if (!IsSystemFile(path)) *static_cast<std::string*>(to) += path + '\0';
    return 0;
  };
  dl_iterate_phdr(add, &list);
  std::ofstream(folder / "loaded", std::ios::app) << list;
}

std::vector<std::string> ReadLoadedFiles(const std::filesystem::path& folder) {
  std::set<std::string> paths;
  std::ifstream file(folder / "loaded");
  for (std::string path; std::getline(file, path, '\0');) paths.insert(path);
  return {paths.begin(), paths.end()};
}

}  // namespace pemsim
