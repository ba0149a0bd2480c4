// The folder through which `pemsim run` sets up the processes it starts, and gets their results.
#pragma once

#include <filesystem>
#include <optional>

#include "config/chip.h"
#include "profiler/collect/settings.h"
#include "sim/finding.h"

namespace pemsim {

// The environment variable that names the folder.
inline constexpr const char* kRunFolderVariable = "PEMSIM_RUN_FOLDER";

struct RunSettings {
  Chip chip;
  std::optional<Cycles> max_cycles;
  bool empty_caches = false;  // Before each launch.
  ProfileSettings profile;
  CheckLevel check = CheckLevel::kCore;
  bool computes_values = true;
};

void WriteRunSettings(const std::filesystem::path& folder, const RunSettings& settings);
// Throws UserError if they were written by a release that this one does not match.
RunSettings ReadRunSettings(const std::filesystem::path& folder);

inline std::filesystem::path SpoolIn(const std::filesystem::path& folder) { return folder / "spool"; }

}  // namespace pemsim
