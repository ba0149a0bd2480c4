// The pages that list the source, and the instructions, with their counters beside them.
#include <fmt/core.h>

#include <algorithm>

#include "profiler/views/pages.h"
#include "sim/text.h"

namespace pemsim {
namespace {

using LinesOfFile = std::map<int32_t, const LineTotal*>;

std::string LargestWait(const TimeSplit& time) {
  if (time.Waiting() == Cycles()) return "";
  return std::string(kWaits[std::ranges::max_element(time.waits) - time.waits.begin()].name);
}

std::string Listing(const Report& report, const std::string& file, const LinesOfFile& lines, int64_t whole,
                    const Terminal& terminal) {
  // Lines without counters are shown when they lie this near to one that has some.
  constexpr int32_t kContext = 2;
  Table table({">share", ">busy", ">waiting", "mostly for", ">L2 hit", ">miss", ">line", "source"});
  int32_t shown = 0;
  for (const auto& [number, unused] : lines) {
    if (shown > 0 && number - kContext > shown + 1) table.Add({"", "", "", "", "", "", "⋮", ""});
    for (int32_t line = std::max(shown + 1, number - kContext); line <= number + kContext; shown = line++) {
      const auto found = lines.find(line);
      const Counters counters = found == lines.end() ? Counters() : found->second->counters;
      table.Add({found == lines.end() ? "" : Percent(counters.time.Active().count(), whole),
                 CountOrBlank(counters.time.busy.count()), CountOrBlank(counters.time.Waiting().count()),
                 LargestWait(counters.time), CountOrBlank(counters[Tally::kL2Hits]),
                 CountOrBlank(counters[Tally::kL2Misses]), std::to_string(line),
                 SourceText(report, {file, line})});
    }
  }
  return fmt::format("\n  {}\n{}", terminal.Styled(Terminal::Style::kBold, ShortPath(file)),
                     table.Render(terminal));
}

}  // namespace

std::string SourcePage(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  if (!launch.has_lines) return InstructionPage(report, launch, terminal);
  const std::vector<LineTotal> lines = LineTotals(report, launch);
  std::map<std::string, LinesOfFile> files;
  for (const LineTotal& line : lines) files[line.where.file][line.where.line] = &line;
  std::string out = "  Cycles are summed over cores. The share is of the time that pipes were active.\n";
  for (const auto& [file, its_lines] : files) {
    out += Listing(report, file, its_lines, LaunchTotal(launch).time.Active().count(), terminal);
  }
  return out;
}

std::string InstructionPage(const Report& report, const LaunchReport& launch, const Terminal& terminal) {
  Table table(
      {"pc", "pipe", ">count", ">busy", ">waiting", "mostly for", ">L2 hit", ">miss", "line", "instruction"});
  for (const auto& [site, counters, custom] : InstructionTotals(report, launch)) {
    const CodeSite& code = report.At(site);
    table.Add({fmt::format("{:#x}", code.pc.value()), std::string(Name(code.pipe)), Grouped(counters.count),
               CountOrBlank(counters.time.busy.count()), CountOrBlank(counters.time.Waiting().count()),
               LargestWait(counters.time), CountOrBlank(counters[Tally::kL2Hits]),
               CountOrBlank(counters[Tally::kL2Misses]), ShortLine(LineOf(code)), Printable(code.text)});
  }
  return "  Cycles are summed over cores.\n\n" + table.Render(terminal);
}

}  // namespace pemsim
