// Showing and saving a report.
#pragma once

#include <optional>
#include <string>

#include "profiler/collect/settings.h"
#include "profiler/report/report.h"
#include "profiler/views/pages.h"

namespace pemsim {

struct OutputOptions {
  std::optional<Page> page;
  std::optional<int64_t> launch;
  PageOptions contents;
  std::string report_name;  // .pemrep is added unless it is there.
  bool overwrite = false;

  // For these files, "-" is standard output, in place of the pages.
  std::string json;
  std::string html;
  std::string trace;
  std::string log_file;  // Takes the pages.

  std::string baseline;  // A report that the HTML page compares with.
  std::optional<double> trace_megabytes;

  bool lists_sets = false;
  bool lists_sections = false;
  bool lists_metrics = false;

  // What a run has to record for these outputs.
  Detail NeededDetail() const;
};

// Prints the lists that the options ask for, and returns whether there were any. They take the place of a
// run.
bool PrintCatalogues(const OutputOptions& options, const Report& report = {});

// Throws UserError if a file could not be written, so that a long run is not wasted.
void CheckOutputs(const OutputOptions& options);

// Files first, then pages on standard output, then findings and hints on standard error.
void WriteOutputs(const Report& report, const OutputOptions& options);

// Accepts the name that -o was given, too.
Report OpenReport(const std::string& name);

// For any file that a user names, which may be "-", a device or a pipe. These throw UserError.
void CheckWritable(const std::string& path);
// Only its owner can read a file that holds source.
void WriteOutput(const std::string& path, std::string_view contents, bool holds_source = false);

}  // namespace pemsim
