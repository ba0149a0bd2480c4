#include "profiler/formats/report_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "profiler/formats/database.h"
#include "profiler/formats/report_check.h"
#include "profiler/formats/report_rows.h"
#include "profiler/report/energy.h"
#include "profiler/report/repeated_counts.h"
#include "profiler/report/totals.h"
#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"

namespace pemsim {
namespace {

constexpr int64_t kApplicationId = 0x50454D52;  // "PEMR"

SqlValue ToSql(const std::string& text) { return text; }
SqlValue ToSql(double value) { return value; }
template <class Unit>
SqlValue ToSql(Quantity<Unit> value) {
  return value.count();
}
SqlValue ToSql(Address address) { return static_cast<int64_t>(address.value()); }
SqlValue ToSql(const auto& number) { return static_cast<int64_t>(number); }
SqlValue ToSql(auto value, const auto& names) { return std::string(names[Index(value)]); }

template <class T>
void FromSql(const SqlValue& value, ColumnBound& bound, int64_t times, T& field) {
  using Stored = std::conditional_t<std::is_same_v<T, std::string> || std::is_same_v<T, double>, T, int64_t>;
  RequireConsistent(std::holds_alternative<Stored>(value));
  if constexpr (std::is_same_v<Stored, int64_t> && !std::is_same_v<T, Address>)
    bound.Admit(std::get<Stored>(value), times);
  field = static_cast<T>(std::get<Stored>(value));
}

template <class Enum>
void FromSql(const SqlValue& value, ColumnBound& /*bound*/, int64_t /*times*/, Enum& field,
             const auto& names) {
  RequireConsistent(std::holds_alternative<std::string>(value));
  const std::optional<Enum> known = FromName<Enum>(names, std::get<std::string>(value));
  RequireConsistent(known.has_value());
  field = known.value_or(Enum{});
}

template <class T>
T& Element(std::vector<T>& elements, int64_t index) {
  RequireConsistent(index >= 0 && index < std::ssize(elements));
  return elements[index];
}

// Creates a table and inserts into it. Its first columns are `keys`: what a row belongs to, and its place
// there.
template <class Row>
class Writer {
 public:
  Writer(const Database& database, std::string_view table, const std::vector<std::string>& keys)
      : database_(database), insert_(Create(database, table, keys)) {}

  void Add(std::initializer_list<int64_t> keys, const Row& row) {
    values_.assign(keys.begin(), keys.end());
    auto collect = [&](std::string_view /*name*/, const auto& field, const auto&... names) {
      values_.push_back(ToSql(field, names...));
    };
    // The list of columns serves reading too, so it takes no constant.
    rows::Columns(const_cast<Row&>(row), collect);
    database_.Execute(insert_, values_);
  }

 private:
  static Database::Statement Create(const Database& database, std::string_view table,
                                    std::vector<std::string> columns) {
    constexpr std::array kTypes = {"INTEGER", "TEXT", "REAL"};
    for (std::string& key : columns) key += " INTEGER";
    auto declare = [&](std::string_view name, const auto& field, const auto&... names) {
      columns.push_back(fmt::format("{} {}", name, kTypes[ToSql(field, names...).index()]));
    };
    Row row;
    rows::Columns(row, declare);
    database.Execute(fmt::format("CREATE TABLE {} ({})", table, Join(columns, ", ")));
    return database.Prepare(fmt::format("INSERT INTO {} VALUES ({})", table,
                                        Join(std::vector<std::string>(columns.size(), "?"), ", ")));
  }

  const Database& database_;
  Database::Statement insert_;
  std::vector<SqlValue> values_;
};

// Calls `visit(first key, row)`. Tables and columns go by name, so a file from before one existed reads it as
// empty or 0. `uses`, if given, has how many lists the rows of each key stand for.
template <class Row>
void ForEach(const Database& database, std::string_view table, const auto& visit,
             std::vector<int64_t> uses = {}) {
  if (!database.HasTable(table)) return;
  const Database::Statement select = database.Prepare(fmt::format("SELECT * FROM {} ORDER BY rowid", table));
  const std::vector<std::string> columns = Database::ColumnNames(select);
  std::vector<ColumnBound> bounds(columns.begin(), columns.end());
  std::vector<size_t> places;
  for (std::vector<SqlValue> values; database.Next(select, values);) {
    const int64_t key = std::holds_alternative<int64_t>(values[0]) ? std::get<int64_t>(values[0]) : -1;
    const int64_t times = uses.empty() ? 1 : Element(uses, key);
    size_t next = 0;
    auto assign = [&](std::string_view name, auto& field, const auto&... names) {
      if (next == places.size()) places.push_back(std::ranges::find(columns, name) - columns.begin());
      if (const size_t place = places[next++]; place < values.size())
        FromSql(values[place], bounds[place], times, field, names...);
    };
    Row row;
    rows::Columns(row, assign);
    visit(key, std::move(row));
  }
}

template <class Row>
void WriteAll(const Database& database, std::string_view table, const std::vector<Row>& all) {
  Writer<Row> writer(database, table, {"id"});
  for (int64_t id = 0; id < std::ssize(all); ++id) writer.Add({id}, all[id]);
}

template <class Row>
void ReadAll(const Database& database, std::string_view table, std::vector<Row>& all) {
  ForEach<Row>(database, table, [&](int64_t, Row row) { all.push_back(std::move(row)); });
}

// `list` finds the rows that each of `owners` has.
template <class Owner, class List>
void WriteLists(const Database& database, std::string_view table, const std::vector<std::string>& keys,
                const std::vector<Owner>& owners, List list) {
  Writer<typename std::decay_t<decltype(list(owners.front()))>::value_type> writer(database, table, keys);
  for (int64_t owner = 0; owner < std::ssize(owners); ++owner) {
    int64_t id = 0;
    for (const auto& row : list(owners[owner])) writer.Add({owner, id++}, row);
  }
}

template <class Owner, class List>
void ReadLists(const Database& database, std::string_view table, std::vector<Owner>& owners, List list) {
  using Row = typename std::decay_t<decltype(list(owners.front()))>::value_type;
  ForEach<Row>(database, table,
               [&](int64_t owner, Row row) { list(Element(owners, owner)).push_back(std::move(row)); });
}

// `name` becomes a view, which gives each launch the stored rows of its holder.
void CreateView(const Database& database, std::string_view name, std::string_view holders) {
  std::vector<std::string> columns =
      Database::ColumnNames(database.Prepare(fmt::format("SELECT * FROM {}_stored", name)));
  columns.front() = "launch";
  database.Execute(fmt::format("CREATE VIEW {0} AS SELECT {1} FROM {2}_holder JOIN {0}_stored USING (holder)",
                               name, Join(columns, ", "), holders));
}

// Stores each distinct list once. Returns the launches that hold them.
template <class List>
std::vector<int64_t> WriteSharedLists(const Database& database, std::string_view name,
                                      const std::vector<LaunchReport>& launches, List list) {
  using Row = typename std::decay_t<decltype(list(launches.front()))>::value_type;
  Writer<Row> stored(database, fmt::format("{}_stored", name), {"holder", "id"});
  Writer<rows::Holder> holders(database, fmt::format("{}_holder", name), {"launch"});
  std::unordered_map<const std::vector<Row>*, int64_t> first_with;
  std::vector<int64_t> firsts;
  for (int64_t launch = 0; launch < std::ssize(launches); ++launch) {
    const std::vector<Row>& all = list(launches[launch]).all();
    const auto [first, is_new] = first_with.try_emplace(&all, launch);
    holders.Add({launch}, {first->second});
    if (!is_new) continue;
    firsts.push_back(launch);
    for (int64_t id = 0; id < std::ssize(all); ++id) stored.Add({launch, id}, all[id]);
  }
  CreateView(database, name, name);
  return firsts;
}

// `complete(suffix, uses)` reads other tables into the lists, before these are shared.
template <class List>
void ReadSharedLists(const Database& database, const std::string& name, std::vector<LaunchReport>& launches,
                     List list, const auto& complete) {
  // Before format 3, each launch had its own rows.
  if (database.HasTable(name)) {
    ReadLists(database, name, launches, [&](LaunchReport& launch) -> auto& { return list(launch).Edit(); });
    return complete("", {});
  }
  using Row = typename std::decay_t<decltype(list(launches.front()))>::value_type;
  std::vector<rows::Holder> holders;
  ReadAll(database, name + "_holder", holders);
  RequireConsistent(holders.size() == launches.size());
  std::vector<int64_t> uses(launches.size());
  for (const rows::Holder& holder : holders) {
    RequireConsistent(Element(holders, holder.launch).launch == holder.launch);
    ++uses[holder.launch];
  }
  const auto add = [&](int64_t holder, Row row) {
    list(Element(launches, holder)).Edit().push_back(std::move(row));
  };
  ForEach<Row>(database, name + "_stored", add, uses);
  complete("_stored", uses);
  for (size_t i = 0; i < launches.size(); ++i) list(launches[i]) = list(launches[holders[i].launch]);
}

constexpr auto kStackOf = [](auto& site) -> auto& { return site.stack; };
constexpr auto kMentionsOf = [](auto& reported) -> auto& { return reported.finding.locations; };

// They belong to the cores, and are shared with them.
void WritePipeTimes(const Database& database, const Report& report, const std::vector<int64_t>& holders) {
  Writer<rows::PipeTime> writer(database, "pipe_time_stored", {"holder", "id"});
  for (const int64_t holder : holders) {
    const SharedList<CoreCounters>& cores = report.launches[holder].cores;
    int64_t id = 0;
    for (int32_t core = 0; core < std::ssize(cores); ++core) {
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        const TimeSplit& time = cores[core].pipes[pipe];
        if (time.Total() > Cycles()) writer.Add({holder, id++}, {core, static_cast<Pipe>(pipe), time});
      }
    }
  }
  CreateView(database, "pipe_time", "core");
}

void ReadPipeTimes(const Database& database, const std::string& table, const std::vector<int64_t>& uses,
                   Report& report) {
  const auto add = [&](int64_t launch, const rows::PipeTime& row) {
    Element(Element(report.launches, launch).cores.Edit(), row.core).pipes[Index(row.pipe)] = row.time;
  };
  ForEach<rows::PipeTime>(database, table, add, uses);
}

std::vector<rows::CustomValue> CustomValues(const LaunchReport& launch) {
  std::vector<rows::CustomValue> values;
  for (const SiteCounters& row : launch.sites) {
    for (size_t i = kFirstCustomValue; i < row.custom.size(); ++i)
      values.push_back({row.site, static_cast<int32_t>(i - kFirstCustomValue), row.custom[i]});
  }
  return values;
}

std::vector<rows::AdvicePlace> AdvicePlaces(const LaunchReport& launch) {
  std::vector<rows::AdvicePlace> places;
  for (int32_t advice = 0; advice < std::ssize(launch.advice); ++advice) {
    for (const Location& location : launch.advice[advice].places) places.push_back({advice, location});
  }
  return places;
}

void Write(const Database& database, const Report& report) {
  Writer<Report>(database, "run", {}).Add({}, report);
  Writer<rows::Source> sources(database, "source", {});
  for (const auto& [path, text] : report.sources) sources.Add({}, {path, text});
  WriteAll(database, "site", report.sites);
  WriteLists(database, "frame", {"site", "depth"}, report.sites, kStackOf);
  WriteAll(database, "launch", report.launches);
  rows::ForEachList([&](std::string_view table, auto list) {
    WriteLists(database, table, {"launch", "id"}, report.launches, list);
  });
  rows::ForEachSharedList([&](std::string_view name, auto list) {
    const std::vector<int64_t> holders = WriteSharedLists(database, name, report.launches, list);
    if (name == "core") WritePipeTimes(database, report, holders);
  });
  WriteLists(database, "custom_value", {"launch", "id"}, report.launches, CustomValues);
  WriteLists(database, "advice_site", {"launch", "id"}, report.launches, AdvicePlaces);
  WriteAll(database, "custom_metric", report.custom_metrics);
  WriteAll(database, "host_range", report.host_ranges);
  WriteAll(database, "copy", report.copies);
  WriteAll(database, "untimed", report.untimed);
  WriteAll(database, "finding", report.findings);
  WriteLists(database, "finding_site", {"finding", "id"}, report.findings, kMentionsOf);
}

// Works out what a file does not store, once for all launches that share their rows and their work.
void AddDerivedCounts(Report& report) {
  struct Derived {
    SharedList<SiteCounters> stored;  // While it lives, no other list has its address.
    SharedList<SiteCounters> whole;
  };
  std::map<std::pair<const void*, std::string>, Derived> known;
  RepeatedCounts repeated;
  for (LaunchReport& launch : report.launches) {
    std::string work;
    Pack<Padding::kLeftOut>(launch.profile.traffic, work);
    Pack<Padding::kLeftOut>(launch.profile.arithmetic, work);
    const auto [entry, is_new] =
        known.try_emplace({&launch.sites.all(), std::move(work)}, Derived{launch.sites});
    if (is_new) {
      AddMissBytes(launch, report.peaks.l2_line);
      AddEnergy(report, launch);
      repeated.Share(launch);
      entry->second.whole = launch.sites;
    }
    launch.sites = entry->second.whole;
  }
}

Report Read(const Database& database) {
  // Unlike a table that is missing, this fails if the schema is damaged.
  database.Prepare("SELECT * FROM run, site, launch");
  Report report;
  ForEach<Report>(database, "run", [&](int64_t, Report row) { report = std::move(row); });
  RequireConsistent(!report.soc.empty() && report.frequency_mhz > 0);
  report.peaks = PeaksOf(report.soc, report.config);
  ForEach<rows::Source>(database, "source",
                        [&](int64_t, rows::Source row) { report.sources[row.path] = std::move(row.text); });
  ReadAll(database, "site", report.sites);
  ReadLists(database, "frame", report.sites, kStackOf);
  ReadAll(database, "launch", report.launches);
  rows::ForEachList(
      [&](std::string_view table, auto list) { ReadLists(database, table, report.launches, list); });
  rows::ForEachSharedList([&](const std::string& name, auto list) {
    ReadSharedLists(database, name, report.launches, list,
                    [&](const std::string& suffix, const std::vector<int64_t>& uses) {
                      if (name == "core") ReadPipeTimes(database, "pipe_time" + suffix, uses, report);
                    });
  });
  ForEach<rows::AdvicePlace>(database, "advice_site", [&](int64_t launch, const rows::AdvicePlace& row) {
    Element(Element(report.launches, launch).advice, row.advice).places.push_back(row.location);
  });
  ReadAll(database, "custom_metric", report.custom_metrics);
  ForEach<rows::CustomValue>(database, "custom_value", [&](int64_t launch, const rows::CustomValue& row) {
    std::vector<SiteCounters>& sites = Element(report.launches, launch).sites.Edit();
    std::vector<double>& custom =
        Element(sites, std::ranges::find(sites, row.site, &SiteCounters::site) - sites.begin()).custom;
    RequireConsistent(row.metric >= 0 && row.metric < std::ssize(report.custom_metrics));
    custom.resize(kFirstCustomValue + report.custom_metrics.size());
    custom[kFirstCustomValue + row.metric] = row.value;
  });
  ReadAll(database, "host_range", report.host_ranges);
  ReadAll(database, "copy", report.copies);
  ReadAll(database, "untimed", report.untimed);
  ReadAll(database, "finding", report.findings);
  ReadLists(database, "finding_site", report.findings, kMentionsOf);
  CheckReport(report);
  AddDerivedCounts(report);
  return report;
}

int64_t Pragma(const Database& database, const std::string& name) {
  std::vector<SqlValue> row;
  RequireConsistent(database.Next(database.Prepare("PRAGMA " + name), row));
  return std::get<int64_t>(row[0]);
}

}  // namespace

std::string ReportImage(const Report& report) {
  const Database database;
  database.Execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN", kApplicationId,
                               kReportFormatVersion));
  Write(database, report);
  database.Execute("COMMIT");
  return std::string(database.Image());
}

void SaveReport(const Report& report, const std::filesystem::path& path) {
  ReplaceFile(path, ReportImage(report),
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
    return Read(database);
  } catch (const UserError& error) {
    throw UserError(fmt::format("cannot open {}: {}", path.string(), error.what()));
  }
}

}  // namespace pemsim
