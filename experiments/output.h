// Showing and saving a report.
#pragma once

#include <optional>
#include <string>

#include "profiler/report/report.h"
#include "profiler/views/pages.h"

namespace pemsim {

struct OutputOptions {
  std::optional<Page> page;
  std::optional<int64_t> launch;
  std::string report_name;  // .pemrep is added unless it is there.
  bool overwrite = false;
  std::string json;  // "-" is standard output, in place of the pages.
};

// Throws UserError if a file could not be written, so that a long run is not wasted.
void CheckOutputs(const OutputOptions& options);

// Files first, then pages on standard output, then findings and hints on standard error.
void WriteOutputs(const Report& report, const OutputOptions& options);

// Accepts the name that -o was given, too.
Report OpenReport(const std::string& name);

}  // namespace pemsim
