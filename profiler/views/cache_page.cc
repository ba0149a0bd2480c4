// A heatmap of L2 hits and misses: sets run across, and source lines down.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "profiler/views/pages.h"
#include "sim/text.h"

namespace pemsim {
namespace {

constexpr size_t kShownLines = 12;

// Consecutive sets share a column when there are more sets than columns.
struct Axis {
  int32_t first;
  int32_t last;
  int32_t sets_per_column;

  int32_t ColumnOf(int32_t set) const { return (set - first) / sets_per_column; }
  int32_t Columns() const { return ColumnOf(last) + 1; }
};

struct Strip {
  std::string label;
  std::string source;
  HitsAndMisses total;
  std::vector<HitsAndMisses> columns;

  void Add(const Axis& axis, const L2Cell& cell) {
    columns.resize(axis.Columns());
    columns[axis.ColumnOf(cell.set)] += cell.counts;
    total += cell.counts;
  }

  int64_t Peak() const {
    int64_t peak = 1;
    for (const HitsAndMisses& column : columns) peak = std::max({peak, column.hits, column.misses});
    return peak;
  }
};

std::vector<Strip> StripsByLine(const Report& report, const LaunchReport& launch, const Axis& axis) {
  std::map<std::pair<SourceLine, Address>, Strip> by_place;
  for (const L2Cell& cell : launch.l2) {
    const CodeSite& site = report.At(cell.site);
    const SourceLine where = LineOf(site);
    Strip& strip = by_place[{where, where.line == 0 ? site.pc : Address()}];
    if (strip.label.empty()) {
      strip.label = where.line == 0 ? fmt::format("{:#x}", site.pc.value()) : ShortLine(where);
      strip.source = where.line == 0 ? Printable(site.name) : std::string(Trimmed(SourceText(report, where)));
    }
    strip.Add(axis, cell);
  }
  std::vector<Strip> strips;
  strips.reserve(by_place.size());
  for (auto& [place, strip] : by_place) strips.push_back(std::move(strip));
  std::ranges::stable_sort(strips, std::greater(), [](const Strip& strip) {
    return std::pair(strip.total.misses, strip.total.hits);
  });
  return strips;
}

std::string Draw(const Strip& strip, int64_t peak, const Terminal& terminal) {
  constexpr std::array kShades = {"·", "░", "▒", "▓", "█"};
  const auto row = [&](const char* name, int64_t HitsAndMisses::* count, Terminal::Style style) {
    std::string cells;
    for (const HitsAndMisses& column : strip.columns)
      cells += kShades[DivideUp(column.*count * (std::ssize(kShades) - 1), peak)];
    return fmt::format("  {:>13} {:<6} {}\n", Grouped(strip.total.*count), name,
                       strip.total.*count > 0 ? terminal.Styled(style, cells) : cells);
  };
  return fmt::format("  {}  {}\n", terminal.Styled(Terminal::Style::kBold, strip.label),
                     Clipped(strip.source, terminal.width - static_cast<int>(strip.label.size()) - 4)) +
         row("hits", &HitsAndMisses::hits, Terminal::Style::kGreen) +
         row("misses", &HitsAndMisses::misses, Terminal::Style::kRed);
}

std::string Heatmap(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  constexpr int kMargin = 23;
  const std::map<int32_t, HitsAndMisses> sets = L2BySet(launch);
  Axis axis{sets.begin()->first, sets.rbegin()->first};
  axis.sets_per_column =
      static_cast<int32_t>(DivideUp(axis.last - axis.first + 1, std::min(terminal.width - kMargin, 64)));
  Strip all{"all lines"};
  for (const L2Cell& cell : launch.l2) all.Add(axis, cell);
  const auto hottest = std::ranges::max_element(sets, {}, [](const auto& set) { return set.second.misses; });

  const std::vector<Strip> strips = StripsByLine(report, launch, axis);
  const int64_t line_peak = std::ranges::max_element(strips, {}, &Strip::Peak)->Peak();
  std::string out = fmt::format(
      "  L2{}: {} of {} sets touched. The most misses in one set: {}, in set {}.\n"
      "  A column is {}. ░▒▓█ rise to {} accesses for all lines, and to {} for one.\n\n",
      report.l2_enabled ? "" : " (off, as L2CACHE.cache_enable is false)", Grouped(std::ssize(sets)),
      Grouped(report.l2_sets), Grouped(hottest->second.misses), hottest->first,
      Counted(axis.sets_per_column, "set"), Grouped(all.Peak()), Grouped(line_peak));
  const std::string first = std::to_string(axis.first);
  out += fmt::format("{:>{}} {}{:>{}}\n", "set", kMargin - 1, first,
                     axis.last == axis.first ? "" : fmt::format(" {}", axis.last),
                     std::max<int64_t>(axis.Columns() - std::ssize(first), 0));
  out += Draw(all, all.Peak(), terminal);
  for (const Strip& strip : std::span(strips).first(std::min(kShownLines, strips.size())))
    out += Draw(strip, line_peak, terminal);
  if (strips.size() > kShownLines)
    out += fmt::format("  ... and {} more with fewer misses\n", strips.size() - kShownLines);
  return out;
}

}  // namespace

std::string CachePage(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  const Counters total = LaunchTotal(launch);
  return (launch.l2.empty() ? "  No access to global memory.\n" : Heatmap(report, launch, terminal)) +
         fmt::format("\n  Scalar data cache: {} hits, {} misses. Instruction cache: {} misses.\n",
                     Grouped(total[Tally::kDcacheHits]), Grouped(total[Tally::kDcacheMisses]),
                     Grouped(total[Tally::kIcacheMisses]));
}

}  // namespace pemsim
