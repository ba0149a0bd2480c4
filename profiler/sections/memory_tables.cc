// Tables on traffic and on the buffers of the chip.
#include <fmt/core.h>

#include <algorithm>

#include "profiler/analysis/roofline.h"
#include "profiler/sections/tables.h"

namespace pemsim {
namespace {

using enum Column::Kind;

// The site that moved most on the path.
Site MainUser(const LaunchFacts& facts, DataPath path) {
  std::pair<Bytes, Site> most{Bytes(), kNoSite};
  const auto consider = [&](Site site, Bytes bytes) {
    if (bytes > most.first) most = {bytes, site};
  };
  for (const Traffic& moved : facts.launch.profile.traffic) {
    if (moved.path == path) consider(moved.site, moved.bytes);
  }
  for (const SiteCounters& row : facts.launch.sites) {
    if (path == DataPath::kHbmToL2) consider(row.site, Bytes(row.counters[Counter::kHbmReadBytes]));
    if (path == DataPath::kL2ToHbm) consider(row.site, Bytes(row.counters[Counter::kHbmWriteBytes]));
  }
  return most.second;
}

// What instructions write outside every planned buffer, as in a kernel that chooses its own addresses.
std::vector<PlannedBuffer> Unplanned(const Profile& profile) {
  std::vector<PlannedBuffer> found;
  for (const OperandUse& use : profile.operands) {
    const auto holds = [&](const PlannedBuffer& buffer) {
      return buffer.space == use.space && use.first >= buffer.address && use.first < buffer.End();
    };
    if (use.space != Space::kGm && use.direction == Direction::kWrite &&
        std::ranges::none_of(profile.buffers, holds) && std::ranges::none_of(found, holds)) {
      found.push_back({use.site, use.space, use.begin, use.end - use.begin});
    }
  }
  return found;
}

}  // namespace

std::string AllocationName(const AllocationUse& allocation) {
  constexpr int32_t kPointerBytes = 8;
  return allocation.argument >= 0 ? fmt::format("argument {}", allocation.argument / kPointerBytes + 1)
                                  : fmt::format("{:#x}", allocation.base.value());
}

ResultTable PathTable(const LaunchFacts& facts) {
  ResultTable table{
      .key = "paths",
      .caption = "Traffic over the whole launch, against the peak of the cores in use, and who moves most",
      .columns = {{"from", "from", kName},
                  {"to", "to", kName},
                  {"bytes", "bytes", kCount, "bytes"},
                  {"gbps", "GB/s", kReal, "GB/s"},
                  {"peak_gbps", "peak", kReal, "GB/s"},
                  {"peak_pct", "of peak", kBar, "%"}},
      .if_empty = "The launch moved no data."};
  for (const PathInfo& path : kDataPaths) {
    const Bytes bytes = facts.traffic[Index(path.id)];
    if (bytes == Bytes()) continue;
    const Site site = MainUser(facts, path.id);
    const double rate = facts.PeakRate(path.id);
    table.rows.push_back({{path.from, path.to, bytes, facts.GigaPerSecond(Real(bytes)),
                           facts.GigaPerSecondAt(rate), facts.PercentOfPeak(Real(bytes), rate)},
                          site == kNoSite ? SourceLine() : LineOf(facts.report.At(site)),
                          site});
  }
  return table;
}

ResultTable RooflineTable(const LaunchFacts& facts) {
  ResultTable table{
      .key = "roofline",
      .caption = "Arithmetic under the roofs of the whole chip. The lowest roof is the one that counts",
      .columns = {{"core", "core", kName},
                  {"level", "level", kName},
                  {"intensity", "ops/byte", kReal, "ops/byte"},
                  {"memory_gbps", "GB/s peak", kReal, "GB/s"},
                  {"peak_tops", "TOP/s peak", kReal, "TOP/s"},
                  {"roof_tops", "roof", kReal, "TOP/s"},
                  {"tops", "reached", kReal, "TOP/s"},
                  {"roof_pct", "of roof", kBar, "%"},
                  {"bound", "roof is", kText}},
      .if_empty = "The launch did no arithmetic on the vector or cube pipe."};
  for (const RooflinePoint& point : Roofline(facts)) {
    table.rows.push_back({{Name(point.core), point.level, point.intensity, point.memory_gbps, point.peak_tops,
                           point.Roof(), point.tops, Percentage(point.tops, point.Roof()),
                           std::string(point.Roof() < point.peak_tops ? "memory" : "compute")}});
  }
  return table;
}

ResultTable SpaceTable(const LaunchFacts& facts) {
  ResultTable table{.key = "spaces",
                    .caption = "How far each memory of a core is filled",
                    .columns = {{"space", "memory", kName},
                                {"used_bytes", "used", kCount, "bytes"},
                                {"capacity_bytes", "capacity", kCount, "bytes"},
                                {"used_pct", "share", kBar, "%"}},
                    .if_empty = "The launch used no buffer."};
  for (size_t space = 0; space < kSpaceCount; ++space) {
    if (facts.reached[space] == Bytes()) continue;
    table.rows.push_back({{kSpaceNames[space], facts.reached[space], facts.peaks.capacity[space],
                           Percentage(Real(facts.reached[space]), Real(facts.peaks.capacity[space]))}});
  }
  return table;
}

ResultTable BufferTable(const LaunchFacts& facts) {
  ResultTable table{"buffers",
                    "Each buffer, with the line that reserved it, or else one that wrote it",
                    {{"space", "memory", kName},
                     {"address", "address", kCount, "bytes"},
                     {"count", "buffers", kCount, "buffers"},
                     {"bytes", "bytes each", kCount, "bytes"},
                     {"origin", "", kText}}};
  const auto add = [&](const std::vector<PlannedBuffer>& buffers, std::string_view origin) {
    for (const PlannedBuffer& buffer : buffers) {
      table.rows.push_back(
          {{Name(buffer.space), buffer.address - Address(), buffer.count, buffer.size, origin},
           LineOf(facts.report.At(buffer.site)),
           buffer.site});
    }
  };
  add(facts.launch.profile.buffers, "reserved");
  add(Unplanned(facts.launch.profile), "written");
  std::ranges::stable_sort(table.rows, {}, [](const Row& row) {
    return std::pair(FromName<Space>(kSpaceNames, *row.cells[0].text()), *row.cells[1].number());
  });
  return table;
}

}  // namespace pemsim
