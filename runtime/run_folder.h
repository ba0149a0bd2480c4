// The folder through which `pemsim run` sets up the processes it starts, and gets their results.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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
  bool records_tape = false;         // See tape.h.
  std::vector<std::string> plugins;  // Absolute paths.
};

void WriteRunSettings(const std::filesystem::path& folder, const RunSettings& settings);
// Throws UserError if they were written by a release that this one does not match.
RunSettings ReadRunSettings(const std::filesystem::path& folder);

// Whether it belongs to the operating system, as a program found on PATH is taken to.
bool IsSystemFile(std::string_view path);
// This process's program and libraries, but for the system's. Kernels and tilings may lie in any of them.
void NoteLoadedFiles(const std::filesystem::path& folder);
std::vector<std::string> ReadLoadedFiles(const std::filesystem::path& folder);

inline std::filesystem::path SpoolIn(const std::filesystem::path& folder) { return folder / "spool"; }

}  // namespace pemsim
