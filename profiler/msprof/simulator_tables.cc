// The simulator's CSV files: a sub-core's time by instruction and by line.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "profiler/msprof/tables.h"
#include "profiler/sections/csv.h"

namespace pemsim::msprof {
namespace {

struct Executions {
  Site site = kNoSite;
  int64_t count = 0;
  Cycles spans;
  Cycles covered;

  void Add(const CoreSite& row) {
    site = row.site;
    count += row.counters.count;
    spans += row.spans;
    covered += row.covered;
  }
};

template <class Key>
std::vector<std::pair<Key, Executions>> LongestFirst(const std::map<Key, Executions>& by_key) {
  std::vector<std::pair<Key, Executions>> rows(by_key.begin(), by_key.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.spans; });
  return rows;
}

// The instructions of a line may overlap each other, which only the core's own time bounds.
std::string Totals(const Report& report, const SubCore& core, const Executions& executions) {
  const double running = report.Microseconds(std::min(executions.covered, core.Duration()));
  return fmt::format("{},{},{:.6f}", executions.count, executions.spans.count(),
                     std::round(running * 100) / 100);
}

}  // namespace

std::string InstructionCsv(const Report& report, const SubCore& core) {
  std::map<Address, Executions> by_pc;
  for (const CoreSite* row : core.sites) by_pc[report.At(row->site).pc].Add(*row);
  std::string out = "instr,addr,pipe,call_count,cycles,running_time(us),detail\n";
  for (const auto& [pc, executions] : LongestFirst(by_pc)) {
    const CodeSite& site = report.At(executions.site);
    std::string detail = CsvText(DetailOf(site));
    if (!detail.starts_with('"')) detail = fmt::format("\"{}\"", detail);
    out += fmt::format("{},{},{},{},{}\n", CsvText(site.name), pc.value(), PipeOf(site),
                       Totals(report, core, executions), detail);
  }
  return out;
}

std::string CodeCsv(const Report& report, const SubCore& core) {
  std::map<std::string, Executions> by_line;
  for (const CoreSite* row : core.sites) {
    const std::vector<std::string> stack = CodeOf(report.At(row->site));
    for (const std::string& line : std::set(stack.begin(), stack.end())) by_line[line].Add(*row);
  }
  std::string out = "code,call_count,cycles,running_time(us)\n";
  for (const auto& [line, executions] : LongestFirst(by_line))
    out += fmt::format("{},{}\n", CsvText(line), Totals(report, core, executions));
  return out;
}

}  // namespace pemsim::msprof
