#include "config/resolve.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/builtin_files.h"
#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kConfigFileName = "pem_config_cloud.toml";

struct SocChoice {
  std::string name;
  fs::path config_file;  // Empty unless the choice came from a folder.
};

// The first .../simulator/<soc>/lib folder on the library path.
std::optional<SocChoice> SocFromLibraryPath() {
  const std::string library_path = Environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view entry : Split(library_path, ':')) {
    const fs::path folder = (fs::path(entry) / "").lexically_normal().parent_path();
    if (folder.filename() == "lib" && folder.parent_path().parent_path().filename() == "simulator") {
      return SocChoice{folder.parent_path().filename(), folder / kConfigFileName};
    }
  }
  return std::nullopt;
}

SocChoice ChooseSoc(const ChipOptions& options) {
  if (!options.soc.empty()) return {options.soc};
  if (const auto name = Environment("CAMODEL_SOC_VERSION")) return {*name};
  return SocFromLibraryPath().value_or(SocChoice{std::string(kDefaultSoc)});
}

// Build scripts write chip names in either case.
std::string KnownSpelling(const fs::path& home, const std::string& soc) {
  const std::vector<std::string> known = KnownSocs(home);
  const std::string nearest = Nearest(soc, known);
  if (Lowercase(nearest) == Lowercase(soc)) return nearest;
  throw UserError(
      fmt::format("unknown chip {}; did you mean {}? The chips are {}", soc, nearest, Join(known, ", ")));
}

}  // namespace

fs::path InstalledConfigPath(const fs::path& home, const std::string& soc) {
  return home / "tools/simulator" / soc / "lib" / kConfigFileName;
}

std::vector<std::string> KnownSocs(const fs::path& home) {
  std::vector<std::string> names = PresetNames();
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(home / "tools/simulator", missing)) {
    const std::string name = entry.path().filename();
    if (!PresetToml(name) && fs::exists(InstalledConfigPath(home, name), missing)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Config ResolveConfig(const fs::path& home, const ChipOptions& options) {
  std::error_code missing;
  SocChoice soc = ChooseSoc(options);
  if (!fs::exists(soc.config_file, missing)) {
    soc.name = KnownSpelling(home, soc.name);
    soc.config_file = InstalledConfigPath(home, soc.name);
  }
  Config config(soc.name);
  if (fs::exists(soc.config_file, missing)) config.OverlayFile(soc.config_file);
  const std::string override_path = Environment("CAMODEL_CONFIG_PATH").value_or("");
  for (const std::string_view folder : Split(override_path, ':')) {
    const fs::path file = fs::path(folder) / kConfigFileName;
    if (!folder.empty() && fs::exists(file, missing)) config.OverlayFile(file);
  }
  for (const std::string& file : options.files) config.OverlayFile(file);
  for (const std::string& assignment : options.assignments) config.Assign(assignment);
  config.Validated();
  return config;
}

}  // namespace pemsim
