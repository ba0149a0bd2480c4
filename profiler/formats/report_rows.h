// The tables of a report file. Each row lists its columns once, for both writing and reading.
#pragma once

#include <string>

#include "profiler/report/report.h"

namespace pemsim::rows {

template <class Column>
void TimeColumns(TimeSplit& time, Column& column) {
  column("busy", time.busy);
  for (const WaitInfo& wait : kWaits) column("wait_" + std::string(wait.name), time[wait.id]);
}

struct Run {
  static constexpr const char* kTable = "run";
  Report report;  // Only its plain fields.

  void Columns(auto& column) {
    column("model_version", report.model_version);
    column("command", report.command);
    column("exit_status", report.exit_status);
    column("soc", report.soc);
    column("config", report.config);
    column("frequency_mhz", report.frequency_mhz);
    column("l2_sets", report.l2_sets);
    column("l2_enabled", report.l2_enabled);
  }
};

struct Source {
  static constexpr const char* kTable = "source";
  std::string path;
  std::string text;

  void Columns(auto& column) {
    column("path", path);
    column("text", text);
  }
};

struct Instruction {
  static constexpr const char* kTable = "site";
  int64_t id = 0;
  CodeSite site;

  void Columns(auto& column) {
    column("id", id);
    column("pc", site.pc);
    column("name", site.name);
    column("text", site.text);
    column("pipe", site.pipe, kPipeNames);
    column("user_frame", site.user_frame);
  }
};

struct StackFrame {
  static constexpr const char* kTable = "frame";
  int64_t site = 0;
  int64_t depth = 0;
  Frame frame;

  void Columns(auto& column) {
    column("site", site);
    column("depth", depth);
    column("function", frame.function);
    column("file", frame.file);
    column("line", frame.line);
  }
};

struct Launch {
  static constexpr const char* kTable = "launch";
  int64_t id = 0;
  LaunchReport launch;

  void Columns(auto& column) {
    column("id", id);
    column("kernel", launch.kernel);
    column("symbol", launch.symbol);
    column("type", launch.type);
    column("block_dim", launch.block_dim);
    column("cycles", launch.cycles);
    column("compiler", launch.compiler);
    column("optimization", launch.optimization);
    column("flags", launch.flags);
    column("has_lines", launch.has_lines);
  }
};

struct SiteCount {
  static constexpr const char* kTable = "site_count";
  int64_t launch = 0;
  SiteCounters row;

  void Columns(auto& column) {
    column("launch", launch);
    column("site", row.site);
    column("count", row.counters.count);
    TimeColumns(row.counters.time, column);
    for (const TallyInfo& tally : kTallies) column(tally.name, row.counters[tally.id]);
  }
};

struct Core {
  static constexpr const char* kTable = "core";
  int64_t launch = 0;
  int64_t id = 0;
  CoreCounters core;

  void Columns(auto& column) {
    column("launch", launch);
    column("id", id);
    column("kind", core.kind, kCoreKindNames);
    column("number", core.index);
    column("blocks", core.blocks);
    column("start_cycle", core.first_start);
    column("end_cycle", core.last_end);
  }
};

struct PipeTime {
  static constexpr const char* kTable = "pipe_time";
  int64_t launch = 0;
  int64_t core = 0;
  Pipe pipe = Pipe::kScalar;
  TimeSplit time;

  void Columns(auto& column) {
    column("launch", launch);
    column("core", core);
    column("pipe", pipe, kPipeNames);
    TimeColumns(time, column);
  }
};

struct L2Count {
  static constexpr const char* kTable = "l2_count";
  int64_t launch = 0;
  L2Cell cell;

  void Columns(auto& column) {
    column("launch", launch);
    column("site", cell.site);
    column("l2_set", cell.set);
    column("hits", cell.counts.hits);
    column("misses", cell.counts.misses);
  }
};

struct Problem {
  static constexpr const char* kTable = "finding";
  int64_t id = 0;
  ReportedFinding reported;

  void Columns(auto& column) {
    column("id", id);
    column("kind", reported.finding.kind, kFindingKindNames);
    column("severity", reported.finding.severity, kSeverityNames);
    column("message", reported.finding.message);
    column("launch", reported.launch);
    column("count", reported.count);
  }
};

struct ProblemSite {
  static constexpr const char* kTable = "finding_site";
  int64_t finding = 0;
  Mention mention;

  void Columns(auto& column) {
    column("finding", finding);
    column("site", mention.site);
    column("note", mention.note);
  }
};

}  // namespace pemsim::rows
