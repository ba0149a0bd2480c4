#include "profiler/page/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "profiler/page/page_data.h"
#include "support/text.h"

namespace pemsim {
namespace {

struct Budget {
  int64_t bytes;
  size_t launches;
  int64_t slices;  // With none, heatmaps are left out too.
};

constexpr Budget kReportBudget{12'000'000, 200, 300'000};
constexpr Budget kBaselineBudget{2'000'000, 50, 0};
// A timeline of fewer slices would show little.
constexpr int64_t kLeastSlices = 5'000;

std::string_view Asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> assets = {
#include "profiler/page/assets.inc"
  };
  return assets.at(name);
}

// With no "<" left in it, users' text cannot end the element.
std::string DataElement(std::string_view id, const json::value& data) {
  std::string element = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char c : json::serialize(data)) {
    if (c == '<') {
      element += "\\u003c";
    } else {
      element += c;
    }
  }
  return element + "</script>\n";
}

std::vector<size_t> MostWantedFirst(const Report& report, const std::vector<KernelTotal>& kernels) {
  std::vector<size_t> order;
  std::vector<bool> taken(report.launches.size());
  const auto take = [&](size_t launch) {
    if (!taken[launch]) order.push_back(launch);
    taken[launch] = true;
  };
  for (const KernelTotal& kernel : kernels) take(kernel.longest_launch);
  for (const ReportedFinding& reported : report.findings) {
    if (reported.launch >= 0) take(reported.launch);
  }
  for (size_t launch = 0; launch < report.launches.size(); ++launch) take(launch);
  return order;
}

// Each launch has an element of its own, which the page parses only when it is shown.
std::string DataElements(std::string_view id, const Report& report, Budget left) {
  const std::vector<KernelTotal> kernels = KernelTotals(report);
  const bool detailed = left.slices > 0;
  PageData data(report);
  std::string elements;
  std::vector<size_t> shown;
  for (const size_t index : MostWantedFirst(report, kernels)) {
    const int64_t kernels_to_come = std::max<int64_t>(std::ssize(kernels) - std::ssize(shown), 1);
    const int64_t slices = detailed ? std::max(left.slices / kernels_to_come, kLeastSlices) : 0;
    const std::string element = DataElement(fmt::format("{}-{}", id, index), data.Launch(index, slices));
    if (!shown.empty() && std::ssize(elements) + std::ssize(element) > left.bytes) break;
    left.slices -= std::min(slices, std::ssize(report.launches[index].profile.timeline.slices));
    elements += element;
    shown.push_back(index);
    if (shown.size() == left.launches) break;
  }
  return elements + DataElement(id, data.Head(shown));
}

}  // namespace

std::string ToHtml(const Report& report, const Report* baseline) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>pemsim report</title>
<style>{}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
{}{}<script>{}</script>
</body>
</html>
)",
      Asset("style"), DataElements("report", report, kReportBudget),
      baseline != nullptr ? DataElements("baseline", *baseline, kBaselineBudget) : "", Asset("script"));
}

}  // namespace pemsim
