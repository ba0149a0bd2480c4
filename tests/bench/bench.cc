// Prints each workload's time beside its baseline's, measured in this run.
#include "support/files.h"
#include "tests/bench/baselines.h"
#include "tests/bench/launch_rows.h"
#include "tests/bench/measure.h"
#include "tests/bench/tool_rows.h"

namespace pemsim {
namespace {

void MeasureCompiling(const std::string& pemsim, const std::string& source) {
  const TemporaryDirectory folder;
  const std::string output = folder.path() / "program";
  ReplaceFile(folder.path() / "empty.cc", "#include <iostream>\nint main() {}\n");
  const std::string copy = folder.path() / "add.asc";
  const std::string headers = std::filesystem::path(source).parent_path();
  int edits = 0;
  const auto compile_with = [&](const std::string& cache) {
    ReplaceFile(copy, fmt::format("{}int edit = {};\n", ReadFile(source), ++edits));
    Run({"env", "PEMSIM_CACHE=" + cache, pemsim, "cc", "-g", "-I", headers, copy, "-o", output});
  };
  const auto compile = [&] { compile_with(folder.path() / "cache"); };
  const auto compile_first = [&] { compile_with(folder.path() / std::to_string(edits)); };
  const auto empty = [&] { Run({"clang++-19", "-O2", folder.path() / "empty.cc", "-o", output}); };
  Row("`pemsim cc -g examples/add.asc` after an edit", BestSeconds(compile, 7), "clang on an empty program",
      BestSeconds(empty, 5), "0.6 s");
  Row("The same, by the clock on the wall", BestSeconds(compile, 5, WallSeconds), "clang on an empty program",
      BestSeconds(empty, 5, WallSeconds), "");
  Row("The same for the first time, in processor time", BestSeconds(compile_first, 5),
      "clang on an empty program", BestSeconds(empty, 5), "");
}

void Measure(const std::vector<std::string>& words) {
  constexpr std::array kParts = {"all", "launches", "tools", "debugging"};
  if (words.size() != 4 || std::ranges::count(kParts, words[3]) == 0)
    throw UserError("usage: bench PEMSIM FOLDER_OF_PROGRAMS SOURCE all|launches|tools|debugging");
  const std::string& pemsim = words[0];
  const std::string workloads = words[1] + "/workloads";
  const std::string attention = words[1] + "/attention";
  const std::string& part = words[3];
  fmt::print("| Workload | Time | Baseline | Ratio | Target, at most |\n|---|---|---|---|---|\n");
  if (part == "debugging") return MeasureDebugging(pemsim, workloads);
  if (part != "tools") {
    MeasureSmallKernel(pemsim, workloads);
    MeasureReport(pemsim, workloads);
    MeasureMatmul(pemsim, workloads);
    MeasureAdd(pemsim, workloads);
    MeasureAttention(pemsim, attention);
    MeasureThreads(pemsim, workloads, attention);
    MeasureScalar(pemsim, workloads, words[1] + "/scalar_loop");
  }
  if (part == "launches") return;
  MeasureChecks(pemsim, workloads);
  MeasureDebugging(pemsim, workloads);
  MeasureHooks(pemsim);
  MeasureGate(pemsim, workloads);
  MeasureSweep(pemsim, workloads, EigenSeconds(1024, kTries));
  MeasureCompiling(pemsim, words[2]);
}

}  // namespace
}  // namespace pemsim

int main(int argc, char** argv) {
  try {
    pemsim::Measure({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
