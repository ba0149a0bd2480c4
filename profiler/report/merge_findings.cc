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
  if (a.kind != b.kind || a.severity != b.severity || a.mentions.empty() != b.mentions.empty()) return false;
  return a.mentions.empty() || AreOnOneLine(report, a.mentions.front().site, b.mentions.front().site);
}

// A line may race with several others.
void AddRivals(const Report& report, Finding& race, const std::vector<Mention>& mentions) {
  constexpr size_t kMostMentions = 6;
  for (size_t i = 1; i < mentions.size() && race.mentions.size() < kMostMentions; ++i) {
    const auto is_known = [&](const Mention& known) {
      return AreOnOneLine(report, known.site, mentions[i].site);
    };
    if (std::none_of(race.mentions.begin() + 1, race.mentions.end(), is_known))
      race.mentions.push_back(mentions[i]);
  }
}

}  // namespace

void MergeFinding(Report& report, Finding finding, int64_t launch) {
  const std::vector<Mention> mentions = finding.mentions;
  const int64_t count = finding.count;
  auto known = std::ranges::find_if(report.findings, [&](const ReportedFinding& other) {
    return AreAlike(report, other.finding, finding);
  });
  const bool is_race = finding.kind == FindingKind::kRace && !mentions.empty();
  if (known == report.findings.end()) {
    if (is_race) finding.mentions.resize(1);
    const auto is_milder = [&](const ReportedFinding& other) {
      return other.finding.severity < finding.severity;
    };
    const auto place = std::ranges::find_if(report.findings, is_milder);
    known = report.findings.insert(place, {std::move(finding), launch, 0});
  }
  known->count += count;
  if (is_race) AddRivals(report, known->finding, mentions);
}

}  // namespace pemsim
