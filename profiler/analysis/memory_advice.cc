// Advice on transfers and L2.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "profiler/analysis/advice_rules.h"
#include "support/text.h"

namespace pemsim::advice {
namespace {

using enum Pipe;
using enum Counter;

double RateOf(Facts facts, Site site) {
  const std::vector<Traffic>& traffic = facts.launch.profile.traffic;
  const auto found = std::ranges::find(traffic, site, &Traffic::site);
  return found == traffic.end() ? facts.peaks.l2_rate : facts.peaks.path_rates[Index(found->path)];
}

int64_t PieceOf(const Counters& counters) {
  return counters[kGmBytes] / std::max<int64_t>(counters[kGmPieces], 1);
}

// The share of the bus that a transfer would use, were its pieces aligned.
double Fill(Facts facts, const Counters& counters) {
  return Ratio(Real(counters[kGmBytes]),
               Real(counters[kGmBusBytes] - counters[kGmMisaligned] * facts.peaks.bus_granule.count()))
      .value_or(1);
}

bool IsNarrow(Facts facts, const Counters& counters) {
  constexpr double kWasteful = 0.75;
  return counters[kGmPieces] >= 2 * counters.count && Fill(facts, counters) <= kWasteful;
}

}  // namespace

std::optional<Advice> ShortTransfers(Facts facts) {
  const std::vector<Suspect> issuing = ScalarLoops(facts, true);
  const std::vector<Suspect> suspects = Suspects(facts, [&](const SiteCounters& row, const CodeSite&) {
    const Counters& counters = row.counters;
    const double active = Real(counters.time.Active());
    if (counters[kGmBytes] == 0 || active == 0) return 0.0;
    if (!IsSmallTransfer(facts, row)) {
      // Waiting for HBM would take as long with wider pieces.
      const double sending = std::min(Real(counters[kGmBusBytes]) / RateOf(facts, row.site) / active, 1.0);
      return IsNarrow(facts, counters) ? Critical(counters) * sending * (1 - Fill(facts, counters)) : 0;
    }
    const double streaming = Real(counters[kGmBytes]) / RateOf(facts, row.site);
    // One that only the scalar unit's issuing hides is still the cause of that.
    return Critical(counters) * std::max(1 - streaming / active, 0.0) + (issuing.empty() ? 0 : 1);
  });
  if (suspects.empty()) return std::nullopt;
  const SiteCounters& first = *suspects.front().row;
  const Counters& counters = first.counters;
  const std::string achieved =
      Share(Real(counters[kGmBytes]), RateOf(facts, first.site) * Real(counters.time.Active()));
  Advice advice{
      .gain = Gain(TotalGain(suspects) + TotalGain(issuing), Room(facts, {kScalar, kMte2, kMte3, kFixpipe})),
      .places = Places(facts, suspects, "this copy is short too")};
  if (IsNarrow(facts, counters)) {
    advice.problem =
        fmt::format("This copy moves pieces of {}, but the bus moves {} at a time, so {} of it is wasted.",
                    Counted(PieceOf(counters), "byte"), facts.peaks.bus_granule.count(),
                    Share(1 - Fill(facts, counters), 1));
    advice.remedy = fmt::format(
        "Make the tile wider in its contiguous dimension: {} bytes is best. Or copy whole rows, and pick "
        "from them "
        "on the chip.",
        facts.peaks.l2_line.count());
  } else {
    advice.problem = fmt::format(
        "This copy moves {} at a time, {} times in each block, at {} of its path's peak.",
        Counted(counters[kGmBytes] / counters.count, "byte"), Whole(PerBlock(facts, first)), achieved);
    advice.remedy =
        "Move 8 KiB or more in each copy: use larger tiles, or one copy with a stride for many rows.";
  }
  return advice;
}

std::optional<Advice> MisalignedTransfers(Facts facts) {
  const int64_t granule = facts.peaks.bus_granule.count();
  const std::vector<Suspect> suspects = Suspects(facts, [&](const SiteCounters& row, const CodeSite&) {
    const Counters& counters = row.counters;
    const double wasted = Real(counters[kGmMisaligned] * granule) / RateOf(facts, row.site);
    return Critical(counters) * std::min(Ratio(wasted, Real(counters.time.Active())).value_or(0), 0.5);
  });
  if (suspects.empty()) return std::nullopt;
  const Counters& counters = suspects.front().counters();
  return Advice{
      .gain = Gain(TotalGain(suspects), Room(facts, {kMte2, kMte3, kFixpipe})),
      .problem = fmt::format("{} of this copy's {}-byte pieces do not start on a multiple of {} bytes in "
                             "global memory, which takes {} "
                             "more of the bus.",
                             Share(Real(counters[kGmMisaligned]), Real(counters[kGmPieces])),
                             Grouped(PieceOf(counters)), granule,
                             Share(Real(counters[kGmMisaligned] * granule),
                                   Real(counters[kGmBusBytes] - counters[kGmMisaligned] * granule))),
      .remedy =
          fmt::format("Make the offsets of blocks and tiles, and the length of a row, multiples of {} bytes.",
                      facts.peaks.l2_line.count()),
      .places = Places(facts, suspects, "this copy is misaligned too")};
}

std::optional<Advice> L2Thrashing(Facts facts) {
  if (!facts.report.l2_enabled) return std::nullopt;
  const std::vector<Suspect> suspects = Suspects(facts, [](const SiteCounters& row, const CodeSite&) {
    const Counters& counters = row.counters;
    if (counters[kL2Refetches] == 0) return 0.0;
    const Cycles missing =
        counters.time[Wait::kHbm] + counters.time[Wait::kBusLimit] + counters.time[Wait::kCacheMiss];
    return Critical(counters) * Ratio(Real(missing), Real(counters.time.Active())).value_or(0) *
           Real(counters[kL2Refetches]) / Real(counters[kL2Misses]);
  });
  if (suspects.empty()) return std::nullopt;
  const Peaks& peaks = facts.peaks;
  const Counters& counters = suspects.front().counters();
  const int64_t lines = facts.total[kL2Misses] - facts.total[kL2Refetches];
  const double mebibyte = 1 << 20;
  std::set<int32_t> sets;
  for (const L2Cell& cell : facts.launch.l2) {
    if (cell.site == suspects.front().row->site) sets.insert(cell.set);
  }
  Advice advice{
      .gain = Gain(TotalGain(suspects), Room(facts, {kScalar, kMte2, kMte3, kFixpipe},
                                             Real(peaks.l2_line * facts.total[kL2Refetches]))),
      .problem = fmt::format("{} of this line's {} L2 misses are on lines that the launch had read before. ",
                             Share(Real(counters[kL2Refetches]), Real(counters[kL2Misses])),
                             Grouped(counters[kL2Misses])),
      .places = Places(facts, suspects, "this one reads them again too")};
  if (std::ssize(sets) * 2 <= facts.report.l2_sets && lines < std::ssize(sets) * peaks.l2_ways) {
    advice.problem += "They would fit, so its tensor is set to go past L2.";
    advice.remedy = "Let data that is read more than once through L2: see SetL2CacheHint.";
  } else if (std::ssize(sets) * 2 <= facts.report.l2_sets) {
    advice.problem += fmt::format("They crowd into {} of {} sets.", Grouped(std::ssize(sets)),
                                  Grouped(facts.report.l2_sets));
    advice.remedy = fmt::format("Pad the stride by {} bytes, so that it is no large power of two.",
                                peaks.l2_line.count());
  } else {
    advice.problem += fmt::format("It touches {:.1f} MiB, and L2 holds {:.1f}.",
                                  Real(peaks.l2_line * lines) / mebibyte, Real(peaks.l2_size) / mebibyte);
    advice.remedy =
        "Reorder the loops, so that the cores finish with one part that fits in L2 before the next.";
  }
  return advice;
}

}  // namespace pemsim::advice
