// A launch, with the sums and rates that metrics, advice and views share.
#pragma once

#include <optional>
#include <vector>

#include "profiler/report/totals.h"

namespace pemsim {

constexpr double Real(int64_t value) { return static_cast<double>(value); }
template <class Unit>
constexpr double Real(Quantity<Unit> value) {
  return Real(value.count());
}

// Empty if `whole` is 0.
constexpr std::optional<double> Ratio(double part, double whole) {
  return whole == 0 ? std::nullopt : std::optional(part / whole);
}
constexpr std::optional<double> Percentage(double part, double whole) { return Ratio(100 * part, whole); }

struct LaunchFacts {
  // The launch must be one of the report's, which must outlive this.
  LaunchFacts(const Report& report, const LaunchReport& launch);

  const Report& report;
  const LaunchReport& launch;
  const Peaks& peaks;

  Counters total;
  std::vector<double> custom;
  std::vector<PipeTotal> pipes;
  std::array<int64_t, kCoreKinds.size()> cores{};  // In use.
  ByPath<Bytes> traffic{};
  std::array<Cycles, kPipeCount> critical{};  // The critical path, by the pipe of its instructions.
  std::array<Bytes, kSpaceCount> reached{};   // The end of the highest buffer or access.

  bool IsMixed() const { return cores[0] > 0 && cores[1] > 0; }
  // Null if the launch has no such pipe.
  const PipeTotal* Find(CoreKind kind, Pipe pipe) const;
  const Arithmetic& arithmetic(CoreKind kind) const { return launch.profile.arithmetic[Index(kind)]; }

  // False for a launch that hung, and in some reports of earlier releases.
  bool HasCriticalPath() const { return total[Counter::kCriticalCycles] > 0; }
  // The rest of the critical path: the launch itself, and handing out blocks.
  Cycles Overhead() const { return launch.cycles - Cycles(total[Counter::kCriticalCycles]); }

  Bytes HbmBytes() const { return Bytes(total[Counter::kHbmReadBytes] + total[Counter::kHbmWriteBytes]); }
  Bytes GlobalBytes() const { return Bytes(total[Counter::kGmBytes]); }

  // In thousands of millions: GB/s for bytes. Amounts are over the whole launch, and rates for one cycle.
  double GigaPerSecond(double amount) const;
  double GigaPerSecondAt(double rate) const { return rate * Real(report.frequency_mhz) / 1e3; }
  std::optional<double> PercentOfPeak(double amount, double rate) const {
    return Percentage(amount, rate * Real(launch.cycles));
  }

  // Bytes in a cycle, for the cores in use.
  double PeakRate(DataPath path) const;
  // Operations in a cycle of one core, for the types that the launch computed in.
  double PeakOperations(CoreKind kind) const;

  // That of all its code, and the static part.
  double Microjoules() const;

  // Whether an error stopped it.
  bool Faulted() const;

  // Where a card's time is expected to lie, in microseconds. Empty unless the launch ran to its end.
  std::optional<std::array<double, 2>> DurationRange() const;
  // That range, the launch's state and any doubt, in a sentence or two. Empty with the range.
  std::string CardExpectation() const;

  // The mean time of a core over the longest, in percent, for the less balanced kind of core.
  std::optional<double> Balance() const;
};

}  // namespace pemsim
