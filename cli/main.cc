// The list of commands.
#include <fmt/core.h>

#include "cli/commands.h"
#include "cores/device.h"
#include "experiments/trials/cluster.h"

namespace pemsim {

std::string Version() { return fmt::format("pemsim 0.1.0 (timing model {})", kTimingModelVersion); }

namespace {

constexpr const char* kExamples = R"(Examples:
  pemsim run add.asc
  pemsim run -P ARCH.core_ostd_num=2 --page source add.asc
  pemsim config explain core_ostd_num)";

ExitStatus Main(std::span<char*> argv) {
  if (argv.size() >= 2 && std::string_view(argv[1]) == "cc")
    return CompileCommand({argv.begin() + 2, argv.end()});
  if (argv.size() >= 2 && std::string_view(argv[1]) == "op") return OperatorCommand(argv.subspan(1));
  // What a Dask worker runs. It is not for people.
  if (argv.size() == 3 && std::string_view(argv[1]) == "cluster-job") {
    RunClusterJob(Installation::OfThisProgram(), argv[2]);
    return ExitStatus::kSuccess;
  }
  const std::vector<Subcommand> commands = {
      {"cc", "Builds a host program with its kernels", [](Parser&) { return Action(); }},
      {"run", "Runs a program, or a source file, and profiles every launch", RunCommand},
      {"report", "Shows or exports a saved report", ReportCommand},
      {"diff", "Compares two saved reports, by kernel, pipe, wait and line", DiffCommand},
      {"check", "Holds a suite of cases to their limits and baselines, for CI", CheckCommand},
      {"sweep", "Runs a program or a suite over every combination of some settings", SweepCommand},
      {"whatif", "Ranks config keys and source lines by their simulated gain", WhatIfCommand},
      {"op", "Builds or runs an operator project", [](Parser&) { return Action(); }},
      {"config", "Prints, explains, validates and compares chip configs", ConfigCommand},
      {"calibrate", "Fits the config to times measured on a card", CalibrateCommand},
  };
  return Dispatch({"pemsim", "A cycle-approximate simulator and profiler for Ascend C kernels.", Version(),
                   kExamples, commands},
                  argv);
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
