// bench PEMSIM WORKLOADS SOURCE: prints each workload's time beside its baseline's, measured in this run.
#include <fmt/core.h>
#include <sys/resource.h>

#include <eigen3/Eigen/Core>
#include <vector>

#include "sim/files.h"
#include "sim/finding.h"
#include "tests/bench/measure.h"
#include "tests/bench/tool_rows.h"

namespace pemsim {
namespace {

double EigenSeconds(int side) {
  const Eigen::MatrixXf a = Eigen::MatrixXf::Random(side, side);
  const Eigen::MatrixXf b = Eigen::MatrixXf::Random(side, side);
  Eigen::MatrixXf c(side, side);
  return BestSeconds([&] { c.noalias() = a * b; });
}

double NativeAddSeconds(size_t count) {
  const std::vector<_Float16> x(count, 1);
  const std::vector<_Float16> y(count, 2);
  std::vector<_Float16> z(count);
  return BestSeconds([&] {
    for (size_t i = 0; i < count; ++i)
      z[i] = static_cast<_Float16>(static_cast<float>(x[i]) + static_cast<float>(y[i]));
    asm volatile("" : : "r"(z.data()) : "memory");
  });
}

void Measure(const std::string& pemsim, const std::string& workloads, const std::string& source) {
  fmt::print("| Workload | Time | Baseline | Ratio | Target |\n|---|---|---|---|---|\n");
  // It goes first, since the peak is over all children so far, and they start as copies of this process.
  const double small = BestSeconds([&] { Run({pemsim, "run", workloads, "add", "8", "1"}); });
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  Row(fmt::format("A small compiled kernel, all of `pemsim run`; {:.0f} MB at most",
                  static_cast<double>(usage.ru_maxrss) * 1024 / 1e6),
      small, "`pemsim --version`", BestSeconds([&] { Run({pemsim, "--version"}); }), "100 ms, 100 MB");

  const auto launch_seconds = [&](const std::string& kernel, int size) {
    return std::stod(Run({pemsim, "run", workloads, kernel, std::to_string(size), std::to_string(kTries)}));
  };
  Row("fp16 matmul 1024^3 on 24 cube cores", launch_seconds("matmul", 1024), "Eigen fp32", EigenSeconds(1024),
      "ratio 5");
  Row("fp16 add 8192 x 8192 on 48 vector cores", launch_seconds("add", 4096), "native loop",
      NativeAddSeconds(size_t{8192} * 8192), "");

  MeasureChecks(pemsim, workloads);
  MeasureGate(pemsim, workloads);
  MeasureSweep(pemsim, workloads, EigenSeconds(1024));

  const TemporaryDirectory folder;
  const std::string output = folder.path() / "program";
  ReplaceFile(folder.path() / "empty.cc", "#include <iostream>\nint main() {}\n");
  Row("`pemsim cc -g examples/add.asc`",
      BestSeconds([&] { Run({pemsim, "cc", "-g", source, "-o", output}); }, 3), "clang on an empty program",
      BestSeconds([&] { Run({"clang++-19", "-O2", folder.path() / "empty.cc", "-o", output}); }, 3), "");
}

}  // namespace
}  // namespace pemsim

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw pemsim::UserError("usage: bench PEMSIM WORKLOADS SOURCE");
    pemsim::Measure(argv[1], argv[2], argv[3]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
