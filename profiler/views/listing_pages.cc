// The pages that list the source, and the instructions, with their counters beside them.
#include <fmt/core.h>

#include <algorithm>

#include "profiler/views/pages.h"
#include "profiler/views/table_text.h"
#include "support/text.h"

namespace pemsim {
namespace {

using LinesOfFile = std::map<int32_t, const LineTotal*>;
using Texts = std::vector<std::string>;

Texts operator+(Texts first, const Texts& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string LargestWait(const TimeSplit& time) {
  if (time.Waiting() == Cycles()) return "";
  return std::string(kWaits[std::ranges::max_element(time.waits) - time.waits.begin()].name);
}

// The columns of counters: the metrics that were named, or else the usual ones and the custom ones.
class CounterColumns {
 public:
  CounterColumns(const LaunchFacts& facts, const PageContents& contents)
      : facts_(facts),
        usual_(contents.metrics.empty()),
        metrics_(usual_ ? CustomMetrics(facts.report) : contents.metrics) {}

  Texts Headings() const {
    Texts headings;
    if (usual_) headings = {">share", ">critical", ">busy", ">waiting", "mostly for", ">L2 hit", ">miss"};
    for (const Metric& metric : metrics_) headings.push_back(">" + Printable(metric.name));
    return headings;
  }

  Texts Blank() const { return Texts(Headings().size()); }

  Texts Of(const Counters& counters, const std::vector<double>& custom) const {
    Texts cells;
    if (usual_) {
      const int64_t critical = counters[Counter::kCriticalCycles];
      cells = {Percent(counters.time.Active().count(), facts_.total.time.Active().count()),
               critical == 0 ? "" : Percent(critical, facts_.launch.cycles.count()),
               CountOrBlank(counters.time.busy.count()),
               CountOrBlank(counters.time.Waiting().count()),
               LargestWait(counters.time),
               CountOrBlank(counters[Counter::kL2Hits]),
               CountOrBlank(counters[Counter::kL2Misses])};
    }
    for (const Metric& metric : metrics_)
      cells.push_back(CellText(metric.of_code(counters, custom), ColumnOf(metric).kind));
    return cells;
  }

 private:
  const LaunchFacts& facts_;
  bool usual_;
  std::vector<Metric> metrics_;
};

std::string Listing(const Report& report, const std::string& file, const LinesOfFile& lines,
                    const CounterColumns& columns, const Terminal& terminal) {
  // Lines without counters are shown when they lie this near to one that has some.
  constexpr int32_t kContext = 2;
  Table table(columns.Headings() + Texts{">line", "source"});
  int32_t shown = 0;
  for (const auto& [number, unused] : lines) {
    if (shown > 0 && number - kContext > shown + 1) table.Add(columns.Blank() + Texts{"⋮", ""});
    for (int32_t line = std::max(shown + 1, number - kContext); line <= number + kContext; shown = line++) {
      const auto found = lines.find(line);
      table.Add((found == lines.end() ? columns.Blank()
                                      : columns.Of(found->second->counters, found->second->custom)) +
                Texts{std::to_string(line), SourceText(report, {file, line})});
    }
  }
  return fmt::format("\n  {}\n{}", terminal.Styled(Terminal::Style::kBold, ShortPath(file)),
                     table.Render(terminal));
}

}  // namespace

std::string SourcePage(const LaunchFacts& facts, const PageContents& contents, const Terminal& terminal) {
  if (!facts.launch.has_lines) return InstructionPage(facts, contents, terminal);
  const std::vector<LineTotal> lines = LineTotals(facts.report, facts.launch);
  std::map<std::string, LinesOfFile> files;
  for (const LineTotal& line : lines) files[line.where.file][line.where.line] = &line;
  std::string out =
      "  Cycles are summed over cores. Shares are of the time that pipes were active, and of the critical "
      "path.\n";
  // Plain output is mostly read from a file or a pager, where whole lines of source matter more than a
  // margin.
  const Terminal paper = terminal.color ? terminal : Terminal{.width = INT16_MAX};
  for (const auto& [file, its_lines] : files)
    out += Listing(facts.report, file, its_lines, {facts, contents}, paper);
  return out;
}

std::string InstructionPage(const LaunchFacts& facts, const PageContents& contents,
                            const Terminal& terminal) {
  const CounterColumns columns(facts, contents);
  Table table(Texts{"pc", "pipe", ">count"} + columns.Headings() + Texts{"line", "instruction"});
  for (const auto& [site, counters, custom] : InstructionTotals(facts.report, facts.launch)) {
    const CodeSite& code = facts.report.At(site);
    table.Add(
        Texts{fmt::format("{:#x}", code.pc.value()), std::string(Name(code.pipe)), Grouped(counters.count)} +
        columns.Of(counters, custom) + Texts{ShortLine(LineOf(code)), Printable(code.text)});
  }
  return "  Cycles are summed over cores.\n\n" + table.Render(terminal);
}

}  // namespace pemsim
