#include "experiments/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "profiler/formats/json.h"
#include "profiler/formats/report_file.h"
#include "profiler/views/findings.h"
#include "sim/files.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

fs::path ReportPath(const std::string& name) { return name.ends_with(".pemrep") ? name : name + ".pemrep"; }

// Such as /dev/stdout or a named pipe, which must be written to rather than replaced.
bool IsStream(const fs::path& path) {
  std::error_code missing;
  return path.string().starts_with("/dev/") || fs::is_other(path, missing);
}

void CheckWritable(const fs::path& path) {
  std::error_code missing;
  if (fs::is_directory(path, missing))
    throw UserError(fmt::format("cannot write {}: it is a directory", path.string()));
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (!IsStream(path) && access(folder.c_str(), W_OK | X_OK) != 0) {
    throw UserError(
        fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(errno)));
  }
}

void WriteJson(const Report& report, const std::string& path) {
  if (path == "-") {
    fmt::print("{}", ToJson(report));
  } else if (!IsStream(path)) {
    ReplaceFile(path, ToJson(report));
  } else if (!(std::ofstream(path, std::ios::app) << ToJson(report) << std::flush)) {
    throw UserError(fmt::format("cannot write {}", path));
  }
}

}  // namespace

void CheckOutputs(const OutputOptions& options) {
  if (!options.json.empty() && options.json != "-") CheckWritable(options.json);
  if (options.report_name.empty()) return;
  const fs::path path = ReportPath(options.report_name);
  CheckWritable(path);
  std::error_code missing;
  if (!options.overwrite && fs::exists(fs::symlink_status(path, missing))) {
    throw UserError(fmt::format("{} already exists; add -f to overwrite it", path.string()));
  }
}

void WriteOutputs(const Report& report, const OutputOptions& options) {
  if (!options.report_name.empty()) SaveReport(report, ReportPath(options.report_name));
  if (!options.json.empty()) WriteJson(report, options.json);
  if (options.json != "-")
    fmt::print("{}", FormatPages(report, options.page, options.launch, Terminal::Of(STDOUT_FILENO)));
  std::fflush(stdout);
  fmt::print(stderr, "{}{}", FormatFindings(report, Terminal::Of(STDERR_FILENO)), FormatHints(report));
}

Report OpenReport(const std::string& name) {
  std::error_code missing;
  const bool short_name = fs::is_regular_file(ReportPath(name), missing);
  return LoadReport(short_name ? ReportPath(name) : fs::path(name));
}

}  // namespace pemsim
