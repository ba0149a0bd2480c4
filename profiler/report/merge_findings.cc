#include "profiler/report/merge_findings.h"

#include <algorithm>

namespace pemsim {
namespace {

bool AreOnOneLine(const Report& report, Site a, Site b) {
  const Frame* first = report.At(a).UserFrame();
  const Frame* second = report.At(b).UserFrame();
  return a == b || (first != nullptr && second != nullptr && first->line == second->line &&
                    first->file == second->file);
}

bool AreAlike(const Report& report, const Finding& a, const Finding& b) {
  if (a.stops_launch != b.stops_launch) return false;
  if (a.kind != b.kind || a.severity != b.severity || a.locations.empty() != b.locations.empty())
    return false;
  return a.locations.empty() || AreOnOneLine(report, a.locations.front().site, b.locations.front().site);
}

// A line may race with several others.
void AddRivals(const Report& report, Finding& race, const std::vector<Location>& locations) {
  constexpr size_t kMostLocations = 6;
  for (size_t i = 1; i < locations.size() && race.locations.size() < kMostLocations; ++i) {
    const auto is_known = [&](const Location& known) {
      return AreOnOneLine(report, known.site, locations[i].site);
    };
    if (std::none_of(race.locations.begin() + 1, race.locations.end(), is_known))
      race.locations.push_back(locations[i]);
  }
}

}  // namespace

void MergeFinding(Report& report, Finding finding, int64_t launch) {
  const std::vector<Location> locations = finding.locations;
  const int64_t count = finding.count;
  auto known = std::ranges::find_if(report.findings, [&](const ReportedFinding& other) {
    return AreAlike(report, other.finding, finding);
  });
  const bool is_race = finding.kind == FindingKind::kRace && !locations.empty();
  if (known == report.findings.end()) {
    if (is_race) finding.locations.resize(1);
    const auto is_milder = [&](const ReportedFinding& other) {
      return other.finding.severity < finding.severity;
    };
    const auto place = std::ranges::find_if(report.findings, is_milder);
    known = report.findings.insert(place, {std::move(finding), launch, 0});
  }
  known->count += count;
  if (is_race) AddRivals(report, known->finding, locations);
}

}  // namespace pemsim
