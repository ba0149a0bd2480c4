#include "profiler/formats/json.h"

#include <fmt/core.h>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "profiler/report/totals.h"
#include "sim/text.h"

namespace pemsim {
namespace {

namespace json = boost::json;

constexpr int kSchema = 1;

json::object Waits(const TimeSplit& time) {
  json::object waits;
  for (const WaitInfo& wait : kWaits) {
    if (time[wait.id] != Cycles()) waits[wait.name] = time[wait.id].count();
  }
  return waits;
}

void AddCounters(json::object& row, const Counters& counters) {
  row["cycles"] = counters.time.busy.count();
  row["stall_cycles"] = counters.time.Waiting().count();
  row["active_cycles"] = counters.time.Active().count();
  row["waits"] = Waits(counters.time);
  for (const TallyInfo& tally : kTallies) row[tally.name] = counters[tally.id];
}

void AddLine(json::object& row, const SourceLine& where) {
  if (where.line == 0) return;
  row["file"] = ValidUtf8(where.file);
  row["line"] = where.line;
}

std::string Hex(Address pc) { return fmt::format("{:#x}", pc.value()); }

json::array Instructions(const Report& report, const LaunchReport& launch) {
  json::array rows;
  for (const auto& [site, counters, custom] : InstructionTotals(report, launch)) {
    const CodeSite& code = report.At(site);
    json::object row{
        {"pc", Hex(code.pc)}, {"name", code.name}, {"pipe", Name(code.pipe)}, {"count", counters.count}};
    AddCounters(row, counters);
    AddLine(row, LineOf(code));
    rows.push_back(std::move(row));
  }
  return rows;
}

json::array Lines(const Report& report, const LaunchReport& launch) {
  json::array rows;
  for (const LineTotal& line : LineTotals(report, launch)) {
    json::object row;
    AddLine(row, line.where);
    AddCounters(row, line.counters);
    rows.push_back(std::move(row));
  }
  return rows;
}

json::object L2(const LaunchReport& launch) {
  HitsAndMisses total;
  json::array sets;
  for (const auto& [set, counts] : L2BySet(launch)) {
    total += counts;
    sets.push_back(json::object{{"set", set}, {"hits", counts.hits}, {"misses", counts.misses}});
  }
  return {{"hits", total.hits}, {"misses", total.misses}, {"sets", std::move(sets)}};
}

json::array Pipes(const LaunchReport& launch) {
  json::array rows;
  for (const PipeTotal& pipe : PipeTotals(launch)) {
    rows.push_back(json::object{{"core", Name(pipe.core)},
                                {"pipe", Name(pipe.pipe)},
                                {"cycles", pipe.time.busy.count()},
                                {"active_cycles", pipe.time.Active().count()},
                                {"waits", Waits(pipe.time)}});
  }
  return rows;
}

json::array Cores(const LaunchReport& launch) {
  json::array rows;
  for (const CoreCounters& core : launch.cores) {
    rows.push_back(json::object{{"core", Name(core.kind)},
                                {"index", core.index},
                                {"blocks", core.blocks},
                                {"start_cycle", core.first_start.count()},
                                {"end_cycle", core.last_end.count()}});
  }
  return rows;
}

json::object Launch(const Report& report, const LaunchReport& launch) {
  json::object out{{"kernel", ValidUtf8(launch.kernel)},
                   {"symbol", ValidUtf8(launch.symbol)},
                   {"type", launch.type},
                   {"block_dim", launch.block_dim},
                   {"cycles", launch.cycles.count()},
                   {"duration_us", report.Microseconds(launch.cycles)},
                   {"compiler", launch.compiler},
                   {"optimization", launch.optimization},
                   {"flags", ValidUtf8(launch.flags)}};
  out["pipes"] = Pipes(launch);
  out["cores"] = Cores(launch);
  out["l2"] = L2(launch);
  out["instructions"] = Instructions(report, launch);
  out["lines"] = Lines(report, launch);
  return out;
}

json::object FindingObject(const Report& report, const ReportedFinding& reported) {
  const Finding& finding = reported.finding;
  json::array locations;
  for (const Mention& mention : finding.mentions) {
    json::object location;
    AddLine(location, LineOf(report.At(mention.site)));
    location["pc"] = Hex(report.At(mention.site).pc);
    if (!mention.note.empty()) location["note"] = ValidUtf8(mention.note);
    json::array stack;
    for (const Frame& frame : report.At(mention.site).stack)
      stack.push_back(json::object{
          {"function", ValidUtf8(frame.function)}, {"file", ValidUtf8(frame.file)}, {"line", frame.line}});
    location["stack"] = std::move(stack);
    locations.push_back(std::move(location));
  }
  json::object out{{"kind", Name(finding.kind)},
                   {"severity", Name(finding.severity)},
                   {"message", ValidUtf8(finding.message)},
                   {"count", reported.count},
                   {"locations", std::move(locations)}};
  if (reported.launch >= 0) out["launch"] = reported.launch;
  return out;
}

}  // namespace

std::string ToJson(const Report& report) {
  json::array findings;
  for (const ReportedFinding& reported : report.findings) findings.push_back(FindingObject(report, reported));
  json::array launches;
  for (const LaunchReport& launch : report.launches) launches.push_back(Launch(report, launch));
  json::object out{{"schema", kSchema},
                   {"soc", ValidUtf8(report.soc)},
                   {"model_version", report.model_version},
                   {"frequency_mhz", report.frequency_mhz},
                   {"exit_status", report.exit_status}};
  out["launches"] = std::move(launches);
  out["findings"] = std::move(findings);
  return json::serialize(out) + "\n";
}

}  // namespace pemsim
