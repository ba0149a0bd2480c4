#include "profiler/report/totals.h"

#include <algorithm>

namespace pemsim {
namespace {

template <class Key, class Value>
std::vector<Value> ValuesOf(std::map<Key, Value>&& map) {
  std::vector<Value> values;
  values.reserve(map.size());
  for (auto& [key, value] : map) values.push_back(std::move(value));
  return values;
}

}  // namespace

Pipe LineTotal::MainPipe() const {
  return static_cast<Pipe>(std::ranges::max_element(active_by_pipe) - active_by_pipe.begin());
}

void AddCustom(std::vector<double>& sums, const std::vector<double>& values) {
  sums.resize(std::max(sums.size(), values.size()));
  for (size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
}

SourceLine LineOf(const CodeSite& site) {
  const Frame* frame = site.UserFrame();
  return frame == nullptr ? SourceLine() : SourceLine{frame->file, frame->line};
}

std::vector<LineTotal> LineTotals(const Report& report, const LaunchReport& launch) {
  std::map<SourceLine, LineTotal> by_line;
  for (const auto& [site, counters, custom] : launch.sites) {
    const SourceLine where = LineOf(report.At(site));
    if (where.line == 0) continue;
    LineTotal& total = by_line.try_emplace(where, LineTotal{where}).first->second;
    total.counters += counters;
    AddCustom(total.custom, custom);
    total.active_by_pipe[Index(report.At(site).pipe)] += counters.time.Active();
  }
  std::vector<LineTotal> lines = ValuesOf(std::move(by_line));
  std::ranges::stable_sort(lines, std::greater(),
                           [](const LineTotal& line) { return line.counters.time.Active(); });
  return lines;
}

std::vector<SiteCounters> InstructionTotals(const Report& report, const LaunchReport& launch) {
  std::map<std::pair<Address, SourceLine>, SiteCounters> rows;
  for (const auto& [site, counters, custom] : launch.sites) {
    SiteCounters& row =
        rows.try_emplace({report.At(site).pc, LineOf(report.At(site))}, SiteCounters{site}).first->second;
    row.counters += counters;
    AddCustom(row.custom, custom);
  }
  return ValuesOf(std::move(rows));
}

std::vector<PipeTotal> PipeTotals(const LaunchReport& launch) {
  std::map<std::pair<CoreKind, Pipe>, PipeTotal> pipes;
  for (const CoreCounters& core : launch.cores) {
    for (size_t index = 0; index < kPipeCount; ++index) {
      const auto pipe = static_cast<Pipe>(index);
      if (core.pipes[index].Total() == Cycles()) continue;
      PipeTotal& total = pipes.try_emplace({core.kind, pipe}, PipeTotal{core.kind, pipe}).first->second;
      total.time += core.pipes[index];
      if (core.blocks > 0) total.running += core.last_end - core.first_start;
    }
  }
  return ValuesOf(std::move(pipes));
}

Counters LaunchTotal(const LaunchReport& launch) {
  Counters total;
  for (const SiteCounters& site : launch.sites) total += site.counters;
  return total;
}

std::map<int32_t, HitsAndMisses> L2BySet(const LaunchReport& launch) {
  std::map<int32_t, HitsAndMisses> sets;
  for (const L2Cell& cell : launch.l2) sets[cell.set] += cell.counts;
  return sets;
}

}  // namespace pemsim
