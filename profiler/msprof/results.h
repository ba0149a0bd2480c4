// The OPPROF_* folder, and what is printed about it.
#pragma once

#include <filesystem>

#include "profiler/msprof/traces.h"

namespace pemsim::msprof {

struct ResultOptions {
  bool simulator = false;
  std::set<std::string> metrics;  // In the vendor's spelling, with the defaults and those that others imply.
  std::set<int64_t> ai_cores;     // Empty for all.
};

// Where a launch's own report lies below its folder. --export reads it.
inline constexpr std::string_view kDumpedReport = "dump/launch.pemrep";

// Makes a new folder in `parent`, which others cannot read, and returns it. Throws UserError.
std::filesystem::path WriteResults(const Report& report, const ResultOptions& options,
                                   const std::filesystem::path& parent);

// The table of cores, or the board's summaries, for each launch. Kernel names and paths in it are raw.
std::vector<std::string> ResultLines(const Report& report, const ResultOptions& options);

}  // namespace pemsim::msprof
