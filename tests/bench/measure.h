// What every row of the benchmark needs.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "sim/finding.h"
#include "toolkit/driver/process.h"

namespace pemsim {

inline constexpr int kTries = 9;

template <class Work>
double BestSeconds(Work work, int tries = kTries) {
  double best = HUGE_VAL;
  for (int i = 0; i < tries; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

inline std::string Run(const std::vector<std::string>& command) {
  const Termination termination = RunCaptured({command});
  if (!termination.ok()) throw UserError(termination.output);
  return termination.output;
}

inline void Row(std::string_view workload, double seconds, std::string_view baseline, double baseline_seconds,
                std::string_view target) {
  fmt::print("| {} | {:.1f} ms | {}: {:.1f} ms | {:.2f} | {} |\n", workload, 1e3 * seconds, baseline,
             1e3 * baseline_seconds, seconds / baseline_seconds, target);
}

}  // namespace pemsim
