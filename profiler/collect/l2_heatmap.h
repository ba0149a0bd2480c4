// Counts L2 hits and misses for each pair of site and set.
#pragma once

#include <array>
#include <map>
#include <memory>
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
  void OnL2Burst(std::span<const L2Event> events) override;

  // Those that were touched, by site and then by set.
  std::vector<L2Cell> Cells() const;

 private:
  static constexpr int64_t kSetsPerPage = 256;
  static constexpr int64_t kSetsAhead = 16;
  using Page = std::array<HitsAndMisses, kSetsPerPage>;

  // By site, and then by set. Null until touched.
  std::map<Site, std::vector<std::unique_ptr<Page>>> pages_;
  size_t page_count_ = 0;
};

}  // namespace pemsim
