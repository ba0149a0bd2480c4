// Every figure that has a name. Views, exports and limits all find them here.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profiler/analysis/launch_facts.h"

namespace pemsim {

// Which way a change is an improvement.
enum class Better : uint8_t { kLower, kHigher, kNeither };

// A value is empty where it does not apply, such as a hit rate with no access. Counts are whole numbers.
using MetricValue = std::optional<double>;

struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::kNeither;
  std::string meaning;
  std::function<MetricValue(const LaunchFacts&)> of_launch;
  // For a line or an instruction. Null for a metric that only launches have.
  std::function<MetricValue(const Counters&, std::span<const double> custom)> of_code;
  bool is_custom = false;
};

const std::vector<Metric>& BuiltinMetrics();
std::vector<Metric> CustomMetrics(const Report& report);
// Both of those.
std::vector<Metric> MetricsOf(const Report& report);

// Throws UserError, suggesting the nearest name.
const Metric& FindMetric(const std::vector<Metric>& metrics, std::string_view name);

// Each pattern is a name, a name with * in it, or "regex:" and an expression. Throws UserError for one that
// matches nothing.
std::vector<Metric> SelectMetrics(const std::vector<Metric>& metrics,
                                  const std::vector<std::string>& patterns);

}  // namespace pemsim
