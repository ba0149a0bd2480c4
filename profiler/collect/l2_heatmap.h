// Counts L2 hits and misses for each pair of site and set.
#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "profiler/collect/profile.h"
#include "sim/probe.h"

namespace pemsim {

struct L2Cell {
  Site site = kNoSite;
  int32_t set = 0;
  HitsAndMisses counts;
};

class L2Heatmap : public Probe {
 public:
  Interests interests() const override { return {.l2 = true}; }
  void OnL2Access(const L2Event& event) override;

  // Those that were touched, by site and then by set.
  std::vector<L2Cell> Cells() const;

 private:
  static constexpr int64_t kSetsPerPage = 256;
  using PageKey = std::pair<Site, int64_t>;
  using Page = std::array<HitsAndMisses, kSetsPerPage>;

  std::map<PageKey, Page> pages_;
  PageKey latest_key_{kNoSite, -1};
  Page* latest_page_ = nullptr;
};

}  // namespace pemsim
