#include "cli/shared_options.h"

#include <fmt/core.h>

namespace pemsim {
namespace {

constexpr std::array<std::string_view, 2> kOffOn = {"off", "on"};
constexpr std::array<std::string_view, 2> kNoneAll = {"none", "all"};

}  // namespace

void AddChipOptions(Parser& parser, ChipOptions& chip) {
  parser.Text("--soc-version", "NAME", chip.soc, "Chip preset; the default is Ascend910B1");
  parser.Repeatable("--pem-config", "FILE", chip.files, "TOML laid over the preset; may repeat");
  parser.Repeatable("-P", "SECTION.key=VALUE", chip.assignments, "One setting, laid over the files");
}

Config ResolveAndNotify(const ChipOptions& options) {
  Config config = ResolveConfig(Installation::OfThisProgram().root, options);
  for (const std::string& notice : config.notices()) fmt::print(stderr, "pemsim: note: {}\n", notice);
  return config;
}

RunRequest RunOptions::Request(const std::vector<std::string>& command) const {
  RunRequest request{settings, command};
  request.settings.chip = ResolveAndNotify(chip).Validated();
  if (max_cycles) request.settings.max_cycles = Cycles(*max_cycles);
  for (const std::string& define : defines) request.compiler_flags.push_back("-D" + define);
  for (const std::string& folder : include_folders) request.compiler_flags.push_back("-I" + folder);
  for (const std::string& folder : library_folders)
    request.compiler_flags.push_back("--library-headers=" + folder);
  if (!auto_sync) request.compiler_flags.emplace_back("--cce-auto-sync=off");
  return request;
}

void AddRunOptions(Parser& parser, RunOptions& run) {
  AddChipOptions(parser, run.chip);
  parser.Repeatable("-D", "NAME[=VALUE]", run.defines, "Define a macro, for a source file");
  parser.Repeatable("-I", "FOLDER", run.include_folders, "Look for headers there, for a source file");
  parser.Repeatable("--library-headers", "FOLDER", run.library_folders,
                    "Charge code there to the line that called it, for a source file");
  parser.Choice("--cce-auto-sync", kOffOn, run.auto_sync, "Automatic synchronisation, for a source file");
  parser.Integer("--max-cycles", 1, run.max_cycles, "Budget per launch, in simulated cycles");
  parser.Choice("--check", kCheckLevelNames, run.settings.check,
                "Races are looked for nowhere, within each core (the default), or also between cores");
  parser.Choice("--values", kOffOn, run.settings.computes_values,
                "off skips tensor arithmetic, for timing only");
  parser.Choice("--cache-control", kNoneAll, run.settings.empty_caches, "all empties L2 before each launch");
}

void AddOutputOptions(Parser& parser, OutputOptions& output) {
  parser.Choice("--page", kPageNames, output.page, "What to print, for every launch");
  parser.Integer("--launch", 0, output.launch, "Print only this launch, counted from 0");
  parser.Text("-o", "NAME", output.report_name, "Save NAME.pemrep");
  parser.Flag("-f", output.overwrite, "Overwrite the saved report");
  parser.Text("--json", "FILE", output.json, "Write a JSON summary; - is standard output");
}

ExitStatus RunAndReport(const RunOptions& run, const OutputOptions& output,
                        const std::vector<std::string>& command) {
  const RunRequest request = run.Request(command);
  CheckOutputs(output);
  const RunOutcome outcome = RunProgram(Installation::OfThisProgram(), request);
  WriteOutputs(outcome.report, output);
  if (!outcome.failure.empty()) fmt::print(stderr, "pemsim: {}\n", outcome.failure);
  return static_cast<ExitStatus>(outcome.report.exit_status);
}

}  // namespace pemsim
