#include "experiments/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "cores/device.h"
#include "experiments/compile_cache.h"
#include "experiments/operator_run.h"
#include "profiler/report/choice.h"
#include "profiler/report/report_builder.h"
#include "sim/files.h"
#include "sim/text.h"
#include "toolkit/driver/options.h"
#include "toolkit/driver/process.h"

namespace pemsim {

namespace fs = std::filesystem;

std::string DescribeFailure(const Termination& termination) {
  if (termination.signal == 0) return fmt::format("the program exited with status {}", termination.exit_code);
  if (termination.signal == SIGINT) return "interrupted; the report has what ran until then";
  return fmt::format(
      "the program was killed by signal {} ({}){}", termination.signal, strsignal(termination.signal),
      termination.signal == SIGSEGV ? ". As on a card, host code cannot dereference device memory" : "");
}

std::string ExecutableOf(const Installation& installation, const RunRequest& request,
                         const fs::path& folder) {
  const std::string& name = request.command.at(0);
  if (IsSourceFile(name)) {
    std::vector<std::string> arguments = {"-g", "-O2", name.starts_with('-') ? "./" + name : name};
    arguments.insert(arguments.end(), request.compiler_flags.begin(), request.compiler_flags.end());
    return CachedProgram(installation, arguments, folder);
  }
  if (!request.compiler_flags.empty())
    throw UserError(fmt::format("-D and -I need a source file, but {} is already built", name));
  if (name.ends_with(".o")) {
    throw UserError(
        fmt::format("{} is an object file. Link it with pemsim cc; the vendor's own objects cannot run, so "
                    "build those from source",
                    name));
  }
  std::error_code missing;
  return name.find('/') == std::string::npos && fs::is_regular_file(name, missing) ? "./" + name : name;
}

std::vector<std::string> CommandLine(const Installation& installation, const RunRequest& request,
                                     const fs::path& folder) {
  if (IsOperatorRun(request.command))
    return OperatorCommandLine(installation, request.command, request.compiler_flags, folder);
  std::vector<std::string> words = request.command;
  words[0] = ExecutableOf(installation, request, folder);
  return words;
}

Command PrepareRun(const Installation& installation, const RunRequest& request, const fs::path& folder) {
  WriteRunSettings(folder, request.settings);
  Command command{CommandLine(installation, request, folder)};
  const std::optional<std::string> library_path = Environment("LD_LIBRARY_PATH");
  command.environment = {
      {kRunFolderVariable, folder},
      {"LD_LIBRARY_PATH", installation.Libraries().string() + (library_path ? ":" + *library_path : "")}};
  return command;
}

bool CanShowProgress() { return isatty(STDERR_FILENO) != 0 && Environment("TERM") != "dumb"; }

RunOutcome RunProgram(const Installation& installation, const RunRequest& request) {
  const TemporaryDirectory folder;
  const Termination termination = RunInForeground(PrepareRun(installation, request, folder.path()));
  if (IsOperatorRun(request.command) && termination.exit_code == static_cast<int>(ExitStatus::kBadUsage))
    throw UserError("the operator's run was given up");

  ReportBuilder builder(request.settings.chip);
  builder.AddSpool(SpoolIn(folder.path()));
  RunOutcome outcome{std::move(builder.report())};
  ExitStatus status = outcome.report.FindingsStatus();
  if (status == ExitStatus::kSuccess && !termination.ok()) {
    status = ExitStatus::kProgramFailed;
    outcome.failure = DescribeFailure(termination);
    if (!request.settings.computes_values && termination.signal == 0)
      outcome.failure += "; with --values=off, a check of its results must fail";
  }
  const LaunchChoice& choice = request.settings.profile.choice;
  if (status == ExitStatus::kSuccess && outcome.report.launches.empty() && !choice.ChoosesAll()) {
    status = ExitStatus::kBadUsage;
    outcome.failure = "error: " + NothingChosen(choice, builder.skipped(), outcome.report.skipped_launches);
  }
  outcome.report.model_version = kTimingModelVersion;
  outcome.report.command = Join(request.command, " ");
  outcome.report.exit_status = static_cast<int64_t>(status);
  return outcome;
}

}  // namespace pemsim
