#include "profiler/analysis/roofline.h"

namespace pemsim {
namespace {

struct Level {
  std::string_view name;
  double bytes;
  double rate;
};

// The buffer that feeds the arithmetic. L1's two paths share a pipe, so their times add up.
Level LocalLevel(const LaunchFacts& facts, CoreKind kind) {
  using enum DataPath;
  double bytes = 0;
  double time = 0;
  for (const DataPath path :
       kind == CoreKind::kCube ? std::vector{kL1ToL0A, kL1ToL0B} : std::vector{kUbToVector}) {
    bytes += Real(facts.traffic[Index(path)]);
    time += Real(facts.traffic[Index(path)]) / facts.peaks.path_rates[Index(path)];
  }
  return {kind == CoreKind::kCube ? "L1" : "UB", bytes,
          Ratio(bytes, time).value_or(0) * Real(facts.peaks.cores[Index(kind)])};
}

}  // namespace

std::vector<RooflinePoint> Roofline(const LaunchFacts& facts) {
  std::vector<RooflinePoint> points;
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector}) {
    const double operations = Real(facts.arithmetic(kind).operations);
    if (operations == 0) continue;
    Counters own;
    for (const SiteCounters& site : facts.launch.sites) {
      if (CoreOf(facts.report.At(site.site)) == kind) own += site.counters;
    }
    const double peak =
        facts.GigaPerSecondAt(facts.PeakOperations(kind) * Real(facts.peaks.cores[Index(kind)])) / 1e3;
    for (const Level& level :
         {Level{"HBM", Real(own[Counter::kHbmReadBytes] + own[Counter::kHbmWriteBytes]),
                facts.peaks.hbm_rate},
          Level{"L2", Real(own[Counter::kGmBytes]), facts.peaks.l2_rate}, LocalLevel(facts, kind)}) {
      if (level.bytes == 0) continue;
      points.push_back({kind, level.name, operations / level.bytes, facts.GigaPerSecond(operations) / 1e3,
                        facts.GigaPerSecondAt(level.rate), peak});
    }
  }
  return points;
}

}  // namespace pemsim
