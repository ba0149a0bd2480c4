#include "profiler/collect/scalar_code.h"

#include <algorithm>

#include "isa/abi.h"

namespace pemsim {

ScalarCode::ScalarCode(const LaunchResult& result, std::vector<bool> issuing)
    : result_(result), issuing_(std::move(issuing)), weights_(result.sites.size()) {
  issuing_.resize(result.sites.size());
  for (size_t site = 0; site < weights_.size(); ++site) {
    if (!issuing_[site]) weights_[site] = result.sites[site].time.Active();
  }
}

bool ScalarCode::IsOfKind(size_t site, CoreKind kind) const {
  return (result_.origins[site].pc.value() >= kCubeCodeBase) == (kind == CoreKind::kCube);
}

Cycles ScalarCode::Sum(const std::vector<bool>& chosen) const {
  Cycles sum;
  for (size_t site = 0; site < chosen.size(); ++site) sum += chosen[site] ? weights_[site] : Cycles();
  return sum;
}

// The code that follows `from` and that leads to `to`, as far as the next issuing sites, with what it calls.
std::vector<bool> ScalarCode::Around(const ScalarStretch& stretch) const {
  const int64_t size = std::ssize(weights_);
  std::vector<bool> chosen(size);
  const auto spread = [&](int64_t site, int64_t step) {
    for (; site >= 0 && site < size && !issuing_[site] && IsOfKind(site, stretch.kind); site += step)
      chosen[site] = true;
  };
  int64_t entry = 0;
  while (entry < size && !IsOfKind(entry, stretch.kind)) ++entry;
  spread(stretch.from == kNoSite ? entry : static_cast<int64_t>(stretch.from) + 1, 1);
  if (stretch.to != kNoSite) spread(static_cast<int64_t>(stretch.to) - 1, -1);
  for (int64_t site = 0; site < size; ++site) {
    const Site caller = result_.origins[site].caller;
    if (caller != kNoSite && chosen[Index(caller)]) chosen[site] = true;
  }
  return chosen;
}

std::vector<std::pair<Site, Cycles>> ScalarCode::Split(const ScalarStretch& stretch, Cycles time) const {
  std::vector<bool> chosen = Around(stretch);
  // Issuing takes a little time too. Any more than that was spent in code that lies elsewhere.
  if (Sum(chosen) * 2 < time) {
    const bool only_issues =
        stretch.to != kNoSite && time <= Cycles(2 * result_.sites[Index(stretch.to)].count) +
                                             result_.sites[Index(stretch.to)].time[Wait::kCacheMiss];
    if (only_issues) return {{stretch.to, time}};
    for (size_t site = 0; site < chosen.size(); ++site) chosen[site] = IsOfKind(site, stretch.kind);
  }
  std::vector<std::pair<Site, Cycles>> parts;
  Cycles weight = Sum(chosen);
  for (size_t site = 0; weight > Cycles(); ++site) {
    if (!chosen[site] || weights_[site] == Cycles()) continue;
    const Cycles part(static_cast<int64_t>(__int128{time.count()} * weights_[site].count() / weight.count()));
    parts.emplace_back(static_cast<Site>(site), part);
    time -= part;
    weight -= weights_[site];
  }
  return parts;
}

Site ScalarCode::Main(const ScalarStretch& stretch, Cycles time) const {
  const auto parts = Split(stretch, time);
  if (parts.empty()) return stretch.to != kNoSite ? stretch.to : stretch.from;
  return std::ranges::max_element(parts, {}, [&](const auto& part) { return weights_[Index(part.first)]; })
      ->first;
}

}  // namespace pemsim
