#include "profiler/collect/scalar_code.h"

#include <algorithm>

#include "isa/abi.h"

namespace pemsim {
namespace {

Cycles Sum(const std::vector<std::pair<Site, Cycles>>& times) {
  Cycles sum;
  for (const auto& [site, time] : times) sum += time;
  return sum;
}

}  // namespace

ScalarCode::ScalarCode(const LaunchResult& result, const std::vector<bool>& issuing) : result_(result) {
  entries_.fill(result.sites.size());
  for (size_t site = 0; site < result.sites.size(); ++site) {
    size_t& entry = entries_[Index(KindOf(site))];
    entry = std::min(entry, site);
    if (site < issuing.size() && issuing[site]) continue;
    if (runs_.empty() || runs_.back().end != site || KindOf(site - 1) != KindOf(site))
      runs_.push_back({site});
    runs_.back().end = site + 1;
    if (const Cycles active = result.sites[site].time.Active(); active > Cycles())
      weights_.emplace_back(static_cast<Site>(site), active);
  }
}

CoreKind ScalarCode::KindOf(size_t site) const {
  return result_.origins[site].pc.value() >= kCubeCodeBase ? CoreKind::kCube : CoreKind::kVector;
}

// Empty if the site is in no run of that kind.
ScalarCode::Span ScalarCode::RunAround(size_t site, CoreKind kind) const {
  const auto run = std::ranges::upper_bound(runs_, site, {}, &Span::end);
  return run != runs_.end() && run->begin <= site && KindOf(site) == kind ? *run : Span();
}

// The code that follows `from` and that leads to `to`, as far as the next issuing sites, with what it calls.
std::vector<ScalarCode::SiteTime> ScalarCode::Around(const ScalarStretch& stretch) const {
  const size_t first = stretch.from == kNoSite ? entries_[Index(stretch.kind)] : Index(stretch.from) + 1;
  const Span following{first, RunAround(first, stretch.kind).end};
  Span leading = stretch.to == kNoSite ? Span() : RunAround(Index(stretch.to) - 1, stretch.kind);
  leading.end = std::min(leading.end, Index(stretch.to));
  std::vector<SiteTime> chosen;
  std::ranges::copy_if(weights_, std::back_inserter(chosen), [&](const SiteTime& weight) {
    Site site = weight.first;
    while (site != kNoSite && !following.Holds(site) && !leading.Holds(site))
      site = result_.origins[Index(site)].caller;
    return site != kNoSite;
  });
  return chosen;
}

std::vector<std::pair<Site, Cycles>> ScalarCode::Split(const ScalarStretch& stretch, Cycles time) const {
  std::vector<SiteTime> parts = Around(stretch);
  // Issuing takes a little time too. Any more than that was spent in code that lies elsewhere.
  if (Sum(parts) * 2 < time) {
    const bool only_issues =
        stretch.to != kNoSite && time <= Cycles(2 * result_.sites[Index(stretch.to)].count) +
                                             result_.sites[Index(stretch.to)].time[Wait::kCacheMiss];
    if (only_issues) return {{stretch.to, time}};
    parts = weights_;
    std::erase_if(parts, [&](const SiteTime& part) { return KindOf(Index(part.first)) != stretch.kind; });
  }
  Cycles weight = Sum(parts);
  for (auto& [site, part] : parts) {
    const Cycles own = part;
    part = Cycles(static_cast<int64_t>(__int128{time.count()} * own.count() / weight.count()));
    time -= part;
    weight -= own;
  }
  return parts;
}

Site ScalarCode::Main(const ScalarStretch& stretch, Cycles time) const {
  const auto parts = Split(stretch, time);
  if (parts.empty()) return stretch.to != kNoSite ? stretch.to : stretch.from;
  const auto active = [&](const SiteTime& part) { return result_.sites[Index(part.first)].time.Active(); };
  return std::ranges::max_element(parts, {}, active)->first;
}

}  // namespace pemsim
