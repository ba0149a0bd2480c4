// Finds the chip and its config files, in the order that the vendor's simulator does.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/config.h"

namespace pemsim {

// What the command line says about the chip. It wins over the environment.
struct ChipOptions {
  std::string soc;
  std::vector<std::string> files;
  std::vector<std::string> assignments;
};

std::filesystem::path InstalledConfigPath(const std::filesystem::path& home, const std::string& soc);

// The presets, and any other folder under tools/simulator that has a config file.
std::vector<std::string> KnownSocs(const std::filesystem::path& home);

// Lays over the preset: the installed file, those in CAMODEL_CONFIG_PATH, then `options`.
// `home` is the root of the installed tree. Throws UserError.
Config ResolveConfig(const std::filesystem::path& home, const ChipOptions& options);

}  // namespace pemsim
