#include "cli/commands.h"

#include <fmt/core.h>

#include "config/describe.h"
#include "experiments/run.h"
#include "sim/text.h"
#include "toolkit/driver/compiler.h"

namespace pemsim {
namespace {

Config ResolveAndNotify(const ChipOptions& options) {
  Config config = ResolveConfig(Installation::OfThisProgram().root, options);
  for (const std::string& notice : config.notices()) fmt::print(stderr, "pemsim: note: {}\n", notice);
  return config;
}

// An operand of `config compare`: a chip's name, or a file to lay over the options.
Chip ChipNamed(ChipOptions options, const std::string& name) {
  if (name.ends_with(".toml")) {
    options.files.push_back(name);
  } else {
    options.soc = name;
  }
  Chip chip = ResolveAndNotify(options).Validated();
  chip.name = name;
  return chip;
}

std::string TakeVerb(std::vector<std::string>& words) {
  if (words.empty()) return "print";
  for (const char* verb : {"print", "explain", "validate", "compare", "list"}) {
    if (words[0] != verb) continue;
    words.erase(words.begin());
    return verb;
  }
  return words[0].ends_with(".toml") ? "print" : "explain";
}

}  // namespace

ExitStatus CompileCommand(const std::vector<std::string>& arguments) {
  Compile(Installation::OfThisProgram(), ParseCompileOptions(arguments));
  return ExitStatus::kSuccess;
}

ExitStatus RunCommand(const RunArguments& arguments) {
  if (arguments.command.empty()) throw UserError("run needs a program or a source file");
  RunRequest request{{ResolveAndNotify(arguments.chip).Validated()}, arguments.command};
  if (arguments.max_cycles > 0) request.settings.max_cycles = Cycles(arguments.max_cycles);
  request.settings.empty_caches = arguments.cache_control == "all";
  for (const std::string& define : arguments.defines) request.compiler_flags.push_back("-D" + define);
  for (const std::string& folder : arguments.include_folders) request.compiler_flags.push_back("-I" + folder);
  for (const std::string& folder : arguments.library_folders)
    request.compiler_flags.push_back("--library-headers=" + folder);
  if (arguments.auto_sync == "off") request.compiler_flags.emplace_back("--cce-auto-sync=off");
  CheckOutputs(arguments.output);
  const RunOutcome outcome = RunProgram(Installation::OfThisProgram(), request);
  WriteOutputs(outcome.report, arguments.output);
  if (!outcome.failure.empty()) fmt::print(stderr, "pemsim: {}\n", outcome.failure);
  return static_cast<ExitStatus>(outcome.report.exit_status);
}

ExitStatus ReportCommand(const std::string& file, const OutputOptions& output) {
  CheckOutputs(output);
  WriteOutputs(OpenReport(file), output);
  return ExitStatus::kSuccess;
}

ExitStatus ConfigCommand(ConfigArguments arguments) {
  std::vector<std::string>& words = arguments.words;
  const std::string verb = TakeVerb(words);
  if (verb == "list") {
    fmt::print("{}\n", Join(KnownSocs(Installation::OfThisProgram().root), "\n"));
  } else if (verb == "compare") {
    if (words.size() != 2) throw UserError("config compare needs two chips or TOML files");
    fmt::print("{}", Differences(ChipNamed(arguments.chip, words[0]), ChipNamed(arguments.chip, words[1])));
  } else if (verb == "explain") {
    if (words.empty()) throw UserError("config explain needs a key or a section");
    const Config config = ResolveAndNotify(arguments.chip);
    for (const std::string& name : words) fmt::print("{}", Explain(config, name));
  } else {
    arguments.chip.files.insert(arguments.chip.files.end(), words.begin(), words.end());
    const Config config = ResolveAndNotify(arguments.chip);
    fmt::print("{}", verb == "print" ? CommentedToml(config)
                                     : fmt::format("The config is valid for {}.\n", config.Validated().name));
  }
  return ExitStatus::kSuccess;
}

}  // namespace pemsim
