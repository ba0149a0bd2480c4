// The default page: pipe use, and the lines that cost most.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "profiler/views/pages.h"
#include "sim/text.h"

namespace pemsim {
namespace {

constexpr size_t kTopRows = 6;

std::string Moved(const Report& report, const LaunchReport& launch) {
  const Counters total = LaunchTotal(launch);
  const int64_t hits = total[Tally::kL2Hits];
  const int64_t misses = total[Tally::kL2Misses];
  if (hits + misses == 0) return "  No access to global memory.\n";
  const double gigabytes_per_second =
      static_cast<double>(total[Tally::kGmBytes]) / report.Microseconds(launch.cycles) / 1e3;
  return fmt::format("  Moved {} bytes at {:.0f} GB/s. L2: {} hits, {} misses ({} hit).\n",
                     Grouped(total[Tally::kGmBytes]), gigabytes_per_second, Grouped(hits), Grouped(misses),
                     Percent(hits, hits + misses));
}

std::string PipeTable(const LaunchReport& launch, const Terminal& terminal) {
  constexpr int kBarWidth = 20;
  const std::vector<PipeTotal> pipes = PipeTotals(launch);
  const bool mixed = !pipes.empty() && pipes.front().core != pipes.back().core;
  Table table({"pipe", "of the cores' time", ">active", ">busy", "waits"});
  for (const PipeTotal& pipe : pipes) {
    const Cycles active = pipe.time.Active();
    if (active == Cycles()) continue;
    const int64_t running = std::max<int64_t>(pipe.running.count(), 1);
    table.Add({mixed ? fmt::format("{} {}", Name(pipe.core), Name(pipe.pipe)) : std::string(Name(pipe.pipe)),
               Bar(static_cast<double>(active.count()) / static_cast<double>(running), kBarWidth),
               Percent(active.count(), running), Percent(pipe.time.busy.count(), running),
               MainWaits(pipe.time, pipe.running)});
  }
  return table.Render(terminal);
}

std::string TopLines(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  const int64_t whole = LaunchTotal(launch).time.Active().count();
  const std::vector<LineTotal> lines = LineTotals(report, launch);
  Table table({">share", ">active", "pipe", ">L2 hit", ">miss", "line", "source"});
  for (const LineTotal& line : std::span(lines).first(std::min(kTopRows, lines.size()))) {
    const int64_t active = line.counters.time.Active().count();
    table.Add(
        {Percent(active, whole), Grouped(active),
         std::string(kPipeNames[std::ranges::max_element(line.active_by_pipe) - line.active_by_pipe.begin()]),
         CountOrBlank(line.counters[Tally::kL2Hits]), CountOrBlank(line.counters[Tally::kL2Misses]),
         ShortLine(line.where), std::string(Trimmed(SourceText(report, line.where)))});
  }
  return table.Render(terminal);
}

std::string TopInstructions(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  const int64_t whole = LaunchTotal(launch).time.Active().count();
  std::vector<SiteCounters> rows = InstructionTotals(report, launch);
  std::ranges::stable_sort(rows, std::greater(),
                           [](const SiteCounters& row) { return row.counters.time.Active(); });
  Table table({">share", ">active", "pipe", ">count", "pc", "instruction"});
  for (const auto& [site, counters, custom] : std::span(rows).first(std::min(kTopRows, rows.size()))) {
    const CodeSite& code = report.At(site);
    table.Add({Percent(counters.time.Active().count(), whole), Grouped(counters.time.Active().count()),
               std::string(Name(code.pipe)), Grouped(counters.count), fmt::format("{:#x}", code.pc.value()),
               Printable(code.text)});
  }
  return table.Render(terminal);
}

}  // namespace

std::string MainWaits(const TimeSplit& time, Cycles whole) {
  constexpr size_t kShown = 2;
  auto causes = kWaits;
  std::ranges::stable_sort(causes, std::greater(), [&](const WaitInfo& cause) { return time[cause.id]; });
  std::vector<std::string> parts;
  for (const WaitInfo& cause : causes) {
    const bool negligible = time[cause.id] * 200 <= whole;
    if (cause.id == Wait::kNoWork || negligible || parts.size() == kShown) continue;
    parts.push_back(fmt::format("{} {}", cause.name, Percent(time[cause.id].count(), whole.count())));
  }
  return Join(parts, ", ");
}

std::string DetailsPage(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  return fmt::format("{}\n{}\n{}", Moved(report, launch), PipeTable(launch, terminal),
                     (launch.has_lines ? TopLines : TopInstructions)(report, launch, terminal));
}

}  // namespace pemsim
