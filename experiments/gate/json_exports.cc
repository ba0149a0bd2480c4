// The exports that are JSON.
#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <cmath>

#include "experiments/gate/exports.h"
#include "profiler/metrics/metrics.h"
#include "support/text.h"

namespace pemsim {
namespace {

namespace json = boost::json;

json::value Number(double value) {
  if (value == std::round(value) && std::abs(value) < 1e18) return std::llround(value);
  return value;
}

json::object Object(const Change& change) {
  return {{"name", ValidUtf8(change.name)}, {"base", Number(change.before)}, {"new", Number(change.after)}};
}

json::array Array(const std::vector<Change>& changes) {
  json::array rows;
  for (const Change& change : changes) rows.push_back(Object(change));
  return rows;
}

json::array Kernels(const std::vector<KernelChange>& changes) {
  json::array kernels;
  for (const KernelChange& change : changes) {
    json::array lines;
    for (const LineChange& line : change.lines) {
      lines.push_back(json::object{{"file", ValidUtf8(line.line.file)},
                                   {"line", line.line.line},
                                   {"code", kLineChangeNames[Index(line.kind)]},
                                   {"source", ValidUtf8(line.line.text)},
                                   {"active_change", line.active},
                                   {"waiting_change", line.waiting}});
    }
    json::object kernel = Object(change.cycles);
    kernel["pipes"] = Array(change.pipes);
    kernel["waits"] = Array(change.waits);
    kernel["lines"] = std::move(lines);
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

json::array Warnings(const CaseResult& result) {
  json::array warnings;
  for (const PlacedFinding& warning : result.measurement.warnings) {
    warnings.push_back(json::object{{"kind", Name(warning.kind)},
                                    {"message", ValidUtf8(warning.message)},
                                    {"file", ValidUtf8(warning.file)},
                                    {"line", warning.line},
                                    {"allowed", warning.allowed}});
  }
  return warnings;
}

// Calls `visit(result, metric, value)`.
template <class Visit>
void ForEachFigure(const CaseResults& results, Visit visit) {
  for (const CaseResult& result : results) {
    for (const std::string& name : result.metrics) {
      const std::optional<double> value = FigureNamed(result.measurement.summary.all.metrics, name);
      if (value && result.measurement.ok()) visit(result, LimitedMetric(name), Number(*value));
    }
  }
}

}  // namespace

std::string DiffJson(const Change& total, const std::vector<KernelChange>& changes) {
  return json::serialize(json::object{{"schema", 1},
                                      {"base", Number(total.before)},
                                      {"new", Number(total.after)},
                                      {"kernels", Kernels(changes)}}) +
         "\n";
}

std::string ResultsJson(const CaseResults& results) {
  json::array cases;
  for (const CaseResult& result : results) {
    json::object row{{"name", ValidUtf8(result.name)},
                     {"result", result.outcome},
                     {"exit_status", Index(result.status)},
                     {"reason", ValidUtf8(result.reason)},
                     {"reproduce", ValidUtf8(result.reproduce)},
                     {"warnings", Warnings(result)},
                     {"notes", json::array(result.notes.begin(), result.notes.end())}};
    json::object metrics;
    for (const Figure& figure : result.measurement.summary.all.metrics)
      metrics[figure.name] = Number(figure.value);
    if (result.measurement.ok()) row["metrics"] = std::move(metrics);
    if (result.baseline)
      row["kernels"] = Kernels(Compare(result.baseline->summary, result.measurement.summary));
    cases.push_back(std::move(row));
  }
  return json::serialize(json::object{{"schema", 1}, {"cases", std::move(cases)}}) + "\n";
}

std::string BencherJson(const CaseResults& results) {
  json::object benchmarks;
  ForEachFigure(results, [&](const CaseResult& result, const Metric& metric, const json::value& value) {
    json::value& measures = benchmarks[ValidUtf8(result.name)];
    if (measures.is_null()) measures.emplace_object();
    measures.as_object()[ReplacedAll(metric.name, "_", "-")] = json::object{{"value", value}};
    const int64_t warnings = std::ranges::count(result.measurement.warnings, false, &PlacedFinding::allowed);
    if (warnings > 0) measures.as_object()["warnings"] = json::object{{"value", warnings}};
  });
  return json::serialize(benchmarks) + "\n";
}

// For its tool customSmallerIsBetter.
std::string GithubBenchmarkJson(const CaseResults& results) {
  json::array rows;
  ForEachFigure(results, [&](const CaseResult& result, const Metric& metric, const json::value& value) {
    if (metric.better != Better::kLower) return;
    rows.push_back(
        json::object{{"name", ValidUtf8(result.name) + (metric.name == "cycles" ? "" : " " + metric.name)},
                     {"unit", metric.unit},
                     {"value", value}});
    if (const std::vector<std::string> remarks = Remarks(result); !remarks.empty())
      rows.back().as_object()["extra"] = Join(remarks, "\n");
  });
  return json::serialize(rows) + "\n";
}

}  // namespace pemsim
