#include "experiments/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "profiler/formats/json.h"
#include "profiler/formats/report_file.h"
#include "profiler/formats/trace.h"
#include "profiler/page/html.h"
#include "profiler/views/catalogue.h"
#include "profiler/views/findings.h"
#include "sim/files.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

constexpr double kDefaultTraceMegabytes = 64;
constexpr double kLeastTraceMegabytes = 0.1;
constexpr double kMostTraceMegabytes = 1e6;

fs::path ReportPath(const std::string& name) { return name.ends_with(".pemrep") ? name : name + ".pemrep"; }

// Such as /dev/stdout or a named pipe, which must be written to rather than replaced.
bool IsStream(const fs::path& path) {
  std::error_code missing;
  return (path.string().starts_with("/dev/") && !path.string().starts_with("/dev/shm/")) ||
         fs::is_other(path, missing);
}

std::vector<std::string> Files(const OutputOptions& options) {
  std::vector<std::string> files = {options.json, options.html, options.trace, options.log_file};
  if (!options.report_name.empty()) files.push_back(ReportPath(options.report_name));
  std::erase(files, "");
  return files;
}

void CheckFiles(const OutputOptions& options) {
  std::set<fs::path> seen;
  for (const std::string& file : Files(options)) {
    CheckWritable(file);
    std::error_code ignored;
    if (file != "/dev/null" && !seen.insert(fs::absolute(file, ignored).lexically_normal()).second)
      throw UserError(fmt::format("two outputs would both go to {}", file == "-" ? "standard output" : file));
  }
  for (const std::string& file : {options.json, options.html, options.trace, options.log_file}) {
    if (file.ends_with(".pemrep") || file.ends_with(".asc"))
      throw UserError(fmt::format("{} is no name for this output; was its own name left out?", file));
  }
  std::error_code missing;
  const fs::path report = ReportPath(options.report_name);
  if (!options.report_name.empty() && !options.overwrite && fs::exists(fs::symlink_status(report, missing)))
    throw UserError(fmt::format("{} already exists; add -f to overwrite it", report.string()));
}

void WriteTrace(const Report& report, const OutputOptions& options) {
  const double megabytes = options.trace_megabytes.value_or(kDefaultTraceMegabytes);
  const Trace trace = ToTrace(report, static_cast<int64_t>(megabytes * 1e6));
  WriteOutput(options.trace, trace.json);
  if (trace.dropped.empty()) return;
  fmt::print(
      stderr,
      "pemsim: note: the trace is not whole: {}. Its limit is {:g} MB (--trace-limit); -k, -s and -c give "
      "fewer launches more room\n",
      trace.dropped, megabytes);
}

}  // namespace

Detail OutputOptions::NeededDetail() const {
  const bool wanted = !report_name.empty() || !html.empty() || !trace.empty() || page == Page::kCache;
  if (wanted) return Detail::kTimeline;
  // With nothing asked for, only the longest launch is shown, and a run of any length takes little memory.
  const bool plain = json.empty() && !page && !launch && !contents.csv && !contents.ChoosesContents();
  return plain ? Detail::kLongest : Detail::kSummary;
}

void CheckWritable(const std::string& path) {
  if (path == "-") return;
  std::error_code missing;
  if (fs::is_directory(path, missing))
    throw UserError(fmt::format("cannot write {}: it is a directory", path));
  const fs::path folder = fs::path(path).has_parent_path() ? fs::path(path).parent_path() : ".";
  if (!IsStream(path) && access(folder.c_str(), W_OK | X_OK) != 0)
    throw UserError(fmt::format("cannot write {}: {}", path, std::generic_category().message(errno)));
}

void WriteOutput(const std::string& path, std::string_view contents, bool holds_source) {
  if (path == "-") {
    fmt::print("{}", contents);
  } else if (!IsStream(path)) {
    ReplaceFile(path, contents, fs::perms(holds_source ? 0600 : 0644));
  } else if (!(std::ofstream(path, std::ios::app) << contents << std::flush)) {
    throw UserError(fmt::format("cannot write {}", path));
  }
}

bool PrintCatalogues(const OutputOptions& options, const Report& report) {
  const auto print = [&](const Sheet& sheet) {
    fmt::print("{}", CatalogueText(sheet, options.contents.csv));
  };
  if (options.lists_sets) print(SetCatalogue());
  if (options.lists_sections) print(SectionCatalogue());
  if (options.lists_metrics) print(MetricCatalogue(report, options.contents.metrics));
  return options.lists_sets || options.lists_sections || options.lists_metrics;
}

void CheckOutputs(const OutputOptions& options) {
  CheckFiles(options);
  const double megabytes = options.trace_megabytes.value_or(kDefaultTraceMegabytes);
  if (std::isnan(megabytes) || megabytes < kLeastTraceMegabytes || megabytes > kMostTraceMegabytes)
    throw UserError(
        fmt::format("--trace-limit must be from {} to {:.0f} MB", kLeastTraceMegabytes, kMostTraceMegabytes));
  if (options.baseline.empty()) return;
  if (options.html.empty())
    throw UserError("--baseline goes with --html; pemsim diff compares on a terminal");
  OpenReport(options.baseline);
}

void WriteOutputs(const Report& report, const OutputOptions& options) {
  // It is read first, since -o -f may be about to replace it.
  const std::optional<Report> baseline =
      options.baseline.empty() ? std::nullopt : std::optional(OpenReport(options.baseline));
  if (!options.report_name.empty()) SaveReport(report, ReportPath(options.report_name));
  if (!options.json.empty()) WriteOutput(options.json, ToJson(report));
  if (!options.html.empty()) WriteOutput(options.html, ToHtml(report, baseline ? &*baseline : nullptr), true);
  if (!options.trace.empty()) WriteTrace(report, options);
  if (!options.log_file.empty()) {
    WriteOutput(options.log_file, FormatPages(report, options.page, options.launch, {}, options.contents),
                true);
  } else if (std::ranges::count(Files(options), "-") == 0) {
    fmt::print("{}", FormatPages(report, options.page, options.launch, Terminal::Of(STDOUT_FILENO),
                                 options.contents));
  }
  std::fflush(stdout);
  fmt::print(stderr, "{}{}", FormatFindings(report, Terminal::Of(STDERR_FILENO)), FormatHints(report));
}

Report OpenReport(const std::string& name) {
  std::error_code missing;
  const bool short_name = fs::is_regular_file(ReportPath(name), missing);
  return LoadReport(short_name ? ReportPath(name) : fs::path(name));
}

}  // namespace pemsim
