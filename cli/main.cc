// Parses the command line of `pemsim`.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <span>

#include "cli/commands.h"
#include "cores/device.h"

namespace pemsim {
namespace {

constexpr const char* kVersion = "0.1.0";

constexpr const char* kCompileHelp = R"(Builds a host program with its kernels.
Usage: pemsim cc [OPTIONS] SOURCE... -o OUT

Options:
  -g                        Keep source lines for profiles and faults
  -O0 ... -O3               Optimisation level; the default is -O2
  -D, -U, -I, -std=, -MD    As for any C++ compiler; the default is C++17
  -shared, -lib, -c         Build a shared library, a static one, or an object file
  -dc                       As -c, for device code that calls into other objects
  --device-only             Write just the kernels of one source
  --cce-auto-sync=off       Turn automatic synchronisation off
  --launch-headers=FOLDER   Write aclrtlaunch_<kernel>.h there for each kernel
  --library-headers=FOLDER  Charge code in that folder to the line that called it
The options of bisheng and ccec are accepted too.
Other options, objects and libraries go to the host's compiler and linker.
)";

// Each use of the option takes one value, so that it cannot swallow the program's name.
CLI::Option* AddRepeatable(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                           const std::string& type, const std::string& help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void AddChipOptions(CLI::App& command, ChipOptions& chip) {
  command.add_option("--soc-version", chip.soc, "Chip preset; the default is Ascend910B1")->type_name("NAME");
  AddRepeatable(command, "--pem-config", chip.files, "FILE", "TOML laid over the preset; may repeat");
  AddRepeatable(command, "-P", chip.assignments, "SECTION.key=VALUE", "One setting, laid over the files");
}

void AddOutputOptions(CLI::App& command, OutputOptions& output) {
  command
      .add_option_function<std::string>(
          "--page", [&output](const std::string& name) { output.page = FromName<Page>(kPageNames, name); },
          "What to print, for every launch")
      ->check(CLI::IsMember(std::vector<std::string>(kPageNames.begin(), kPageNames.end())));
  command.add_option("--launch", output.launch, "Print only this launch, counted from 0")->type_name("N");
  command.add_option("-o", output.report_name, "Save NAME.pemrep")->type_name("NAME");
  command.add_flag("-f", output.overwrite, "Overwrite the saved report");
  command.add_option("--json", output.json, "Write a JSON summary; - is standard output")->type_name("FILE");
}

CLI::App& AddRun(CLI::App& app, RunArguments& run) {
  CLI::App& command =
      *app.add_subcommand("run", "Runs a program, or a source file, and profiles every launch");
  AddChipOptions(command, run.chip);
  AddRepeatable(command, "-D", run.defines, "NAME[=VALUE]", "Define a macro, for a source file");
  AddRepeatable(command, "-I", run.include_folders, "FOLDER", "Look for headers there, for a source file");
  AddRepeatable(command, "--library-headers", run.library_folders, "FOLDER",
                "Charge code there to the line that called it, for a source file");
  command.add_option("--cce-auto-sync", run.auto_sync, "Automatic synchronisation, for a source file")
      ->check(CLI::IsMember({"on", "off"}));
  command.add_option("--max-cycles", run.max_cycles, "Budget per launch, in simulated cycles")
      ->type_name("N")
      ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  command.add_option("--cache-control", run.cache_control, "all empties L2 before each launch")
      ->check(CLI::IsMember({"none", "all"}));
  AddOutputOptions(command, run.output);
  command.add_option("PROGRAM", run.command, "The program and its arguments; options come before it");
  command.positionals_at_end();
  return command;
}

std::string Version() { return fmt::format("pemsim {} (timing model {})", kVersion, kTimingModelVersion); }

ExitStatus Cc(const std::vector<std::string>& arguments) {
  const std::string only = arguments.size() == 1 ? arguments[0] : "";
  if (only == "--help" || only == "-help" || only == "-h") {
    fmt::print("{}", kCompileHelp);
  } else if (only == "--version" || only == "-v") {
    fmt::print("{}\n", Version());
  } else {
    return CompileCommand(arguments);
  }
  return ExitStatus::kSuccess;
}

ExitStatus Main(std::span<char*> argv) {
  if (argv.size() >= 2 && std::string_view(argv[1]) == "cc") return Cc({argv.begin() + 2, argv.end()});
  CLI::App app("A cycle-approximate simulator and profiler for Ascend C kernels.", "pemsim");
  app.set_version_flag("--version", Version());
  app.footer(
      "Examples:\n  pemsim run add.asc\n  pemsim run -P ARCH.core_ostd_num=2 --page source add.asc\n  pemsim "
      "config explain core_ostd_num");
  app.require_subcommand(0, 1);
  app.add_subcommand("cc", "Builds a host program with its kernels");

  RunArguments run;
  const CLI::App& run_command = AddRun(app, run);

  std::string report_file;
  OutputOptions report_output;
  CLI::App& report_command = *app.add_subcommand("report", "Shows or exports a saved report");
  report_command.add_option("FILE", report_file, "A .pemrep file")->required();
  AddOutputOptions(report_command, report_output);

  ConfigArguments config;
  CLI::App& config_command =
      *app.add_subcommand("config", "Prints, explains, validates and compares chip configs");
  config_command.add_option("WHAT", config.words,
                            "print [FILE...] | explain KEY | validate [FILE...] | compare A B | list");
  AddChipOptions(config_command, config.chip);

  try {
    app.parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kSuccess : ExitStatus::kBadUsage;
  }
  if (run_command) return RunCommand(run);
  if (report_command) return ReportCommand(report_file, report_output);
  if (config_command) return ConfigCommand(config);
  fmt::print(stderr, "{}", app.help());
  return ExitStatus::kBadUsage;
}

}  // namespace
}  // namespace pemsim

int main(int argc, char** argv) {
  try {
    return static_cast<int>(pemsim::Main({argv, static_cast<size_t>(argc)}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pemsim: error: %s\n", error.what());
    return static_cast<int>(pemsim::ExitStatus::kBadUsage);
  }
}
