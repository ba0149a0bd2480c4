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

  // Where they go.
  std::vector<std::string> Destinations() const;
  // What a run has to record for these outputs.
  Detail NeededDetail() const;
};

// Prints the lists that the options ask for, and returns whether there were any. They take the place of a
// run.
bool PrintCatalogues(const OutputOptions& options, const Report& report = {});

// As CheckDestinations.
void CheckOutputs(const OutputOptions& options, const std::vector<std::string>& inputs);

// Files first, then pages on standard output, then findings and hints on standard error. Returns `status`,
// unless that is success and an output was lost.
ExitStatus WriteOutputs(const Report& report, const OutputOptions& options, ExitStatus status);

// Accepts the name that -o was given, too.
Report OpenReport(const std::string& name);

// The file that OpenReport reads.
std::string ReportFile(const std::string& name);

}  // namespace pemsim
