#include "profiler/formats/report_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "profiler/formats/database.h"
#include "profiler/formats/report_rows.h"
#include "sim/files.h"
#include "sim/text.h"

namespace pemsim {
namespace {

constexpr int64_t kApplicationId = 0x50454D52;  // "PEMR"

void Require(bool holds) {
  if (!holds) throw UserError("its contents are inconsistent");
}

SqlValue ToSql(const std::string& text) { return text; }
SqlValue ToSql(Cycles time) { return time.count(); }
SqlValue ToSql(Address address) { return static_cast<int64_t>(address.value()); }
SqlValue ToSql(const auto& number) { return static_cast<int64_t>(number); }
SqlValue ToSql(auto value, const auto& names) { return std::string(names[Index(value)]); }

template <class T>
void FromSql(const SqlValue& value, T& field) {
  using Stored = std::conditional_t<std::is_same_v<T, std::string>, std::string, int64_t>;
  Require(std::holds_alternative<Stored>(value));
  field = static_cast<T>(std::get<Stored>(value));
}

template <class Enum>
void FromSql(const SqlValue& value, Enum& field, const auto& names) {
  std::string name;
  FromSql(value, name);
  const std::optional<Enum> known = FromName<Enum>(names, name);
  Require(known.has_value());
  field = known.value_or(Enum{});
}

// Creates the table of `Row`, and inserts into it.
template <class Row>
class Writer {
 public:
  explicit Writer(const Database& database) : database_(database), insert_(Create(database)) {}

  void Add(Row row) {
    values_.clear();
    auto collect = [&](std::string_view /*name*/, auto& field, const auto&... names) {
      values_.push_back(ToSql(field, names...));
    };
    row.Columns(collect);
    database_.Execute(insert_, values_);
  }

 private:
  static Database::Statement Create(const Database& database) {
    std::vector<std::string> columns;
    auto declare = [&](std::string_view name, auto& field, const auto&... names) {
      columns.push_back(fmt::format(
          "{} {}", name, std::holds_alternative<int64_t>(ToSql(field, names...)) ? "INTEGER" : "TEXT"));
    };
    Row().Columns(declare);
    database.Execute(fmt::format("CREATE TABLE {} ({})", Row::kTable, Join(columns, ", ")));
    return database.Prepare(fmt::format("INSERT INTO {} VALUES ({})", Row::kTable,
                                        Join(std::vector<std::string>(columns.size(), "?"), ", ")));
  }

  const Database& database_;
  Database::Statement insert_;
  std::vector<SqlValue> values_;
};

// Columns go by name, so a file from before a counter existed reads it as 0.
template <class Row>
void ForEach(const Database& database, const auto& visit) {
  const Database::Statement select =
      database.Prepare(fmt::format("SELECT * FROM {} ORDER BY rowid", Row::kTable));
  const std::vector<std::string> columns = Database::ColumnNames(select);
  for (std::vector<SqlValue> values; database.Next(select, values);) {
    auto assign = [&](std::string_view name, auto& field, const auto&... names) {
      const auto column = std::ranges::find(columns, name);
      if (column != columns.end()) FromSql(values[column - columns.begin()], field, names...);
    };
    Row row;
    row.Columns(assign);
    visit(row);
  }
}

template <class T>
T& Element(std::vector<T>& elements, int64_t index) {
  Require(index >= 0 && index < std::ssize(elements));
  return elements[index];
}

void WriteCode(const Database& database, const Report& report) {
  Writer<rows::Source> sources(database);
  for (const auto& [path, text] : report.sources) sources.Add({path, text});
  Writer<rows::Instruction> sites(database);
  Writer<rows::StackFrame> frames(database);
  for (int64_t id = 0; id < std::ssize(report.sites); ++id) {
    const CodeSite& site = report.sites[id];
    sites.Add({id, site});
    for (int64_t depth = 0; depth < std::ssize(site.stack); ++depth)
      frames.Add({id, depth, site.stack[depth]});
  }
}

void WriteLaunches(const Database& database, const Report& report) {
  Writer<rows::Launch> launches(database);
  Writer<rows::SiteCount> counts(database);
  Writer<rows::Core> cores(database);
  Writer<rows::PipeTime> pipes(database);
  Writer<rows::L2Count> cells(database);
  for (int64_t id = 0; id < std::ssize(report.launches); ++id) {
    const LaunchReport& launch = report.launches[id];
    launches.Add({id, launch});
    for (const SiteCounters& site : launch.sites) counts.Add({id, site});
    for (const L2Cell& cell : launch.l2) cells.Add({id, cell});
    for (int64_t core = 0; core < std::ssize(launch.cores); ++core) {
      cores.Add({id, core, launch.cores[core]});
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        const TimeSplit& time = launch.cores[core].pipes[pipe];
        if (time.Total() > Cycles()) pipes.Add({id, core, static_cast<Pipe>(pipe), time});
      }
    }
  }
}

void WriteFindings(const Database& database, const Report& report) {
  Writer<rows::Problem> findings(database);
  Writer<rows::ProblemSite> mentions(database);
  for (int64_t id = 0; id < std::ssize(report.findings); ++id) {
    findings.Add({id, report.findings[id]});
    for (const Mention& mention : report.findings[id].finding.mentions) mentions.Add({id, mention});
  }
}

int64_t Pragma(const Database& database, const std::string& name) {
  std::vector<SqlValue> row;
  Require(database.Next(database.Prepare("PRAGMA " + name), row));
  return std::get<int64_t>(row[0]);
}

void ReadCode(const Database& database, Report& report) {
  ForEach<rows::Source>(database, [&](rows::Source& row) { report.sources[row.path] = std::move(row.text); });
  ForEach<rows::Instruction>(database,
                             [&](rows::Instruction& row) { report.sites.push_back(std::move(row.site)); });
  ForEach<rows::StackFrame>(database, [&](rows::StackFrame& row) {
    Require(row.frame.line >= 0 && row.frame.line < INT32_MAX / 2);
    Element(report.sites, row.site).stack.push_back(std::move(row.frame));
  });
  for (const CodeSite& site : report.sites)
    Require(!site.stack.empty() && site.user_frame >= -1 && site.user_frame < std::ssize(site.stack));
}

void ReadResults(const Database& database, Report& report) {
  const auto known = [&](Site site) { Require(Index(site) < report.sites.size()); };
  ForEach<rows::Launch>(database,
                        [&](rows::Launch& row) { report.launches.push_back(std::move(row.launch)); });
  ForEach<rows::SiteCount>(database, [&](const rows::SiteCount& row) {
    known(row.row.site);
    Element(report.launches, row.launch).sites.push_back(row.row);
  });
  ForEach<rows::Core>(database, [&](const rows::Core& row) {
    Element(report.launches, row.launch).cores.push_back(row.core);
  });
  ForEach<rows::PipeTime>(database, [&](const rows::PipeTime& row) {
    Element(Element(report.launches, row.launch).cores, row.core).pipes[Index(row.pipe)] = row.time;
  });
  ForEach<rows::L2Count>(database, [&](const rows::L2Count& row) {
    known(row.cell.site);
    Require(row.cell.set >= 0 && row.cell.set < report.l2_sets && row.cell.counts.hits >= 0 &&
            row.cell.counts.misses >= 0);
    Element(report.launches, row.launch).l2.push_back(row.cell);
  });
  ForEach<rows::Problem>(database,
                         [&](rows::Problem& row) { report.findings.push_back(std::move(row.reported)); });
  ForEach<rows::ProblemSite>(database, [&](rows::ProblemSite& row) {
    known(row.mention.site);
    Element(report.findings, row.finding).finding.mentions.push_back(std::move(row.mention));
  });
}

}  // namespace

void SaveReport(const Report& report, const std::filesystem::path& path) {
  const Database database;
  database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN", kApplicationId,
                               kReportFormatVersion));
  Writer<rows::Run>(database).Add({report});
  WriteCode(database, report);
  WriteLaunches(database, report);
  WriteFindings(database, report);
  database.Execute("COMMIT");
  ReplaceFile(path, database.Image(),
              std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
}

Report LoadReport(const std::filesystem::path& path) {
  const std::string image = ReadFile(path);
  try {
    const Database database(image);
    if (Pragma(database, "application_id") != kApplicationId) throw UserError("it is not a pemsim report");
    if (const int64_t version = Pragma(database, "user_version"); version > kReportFormatVersion) {
      throw UserError(fmt::format("it has format {}, and this pemsim reads up to {}; upgrade pemsim", version,
                                  kReportFormatVersion));
    }
    Report report;
    ForEach<rows::Run>(database, [&](rows::Run& row) { report = std::move(row.report); });
    Require(!report.soc.empty() && report.frequency_mhz > 0);
    report.peaks = PeaksOf(report.soc, report.config);
    ReadCode(database, report);
    ReadResults(database, report);
    return report;
  } catch (const UserError& error) {
    throw UserError(fmt::format("cannot open {}: {}", path.string(), error.what()));
  }
}

}  // namespace pemsim
