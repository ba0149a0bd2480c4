#include "profiler/collect/l2_heatmap.h"

namespace pemsim {

void L2Heatmap::OnL2Access(const L2Event& event) {
  const PageKey key(event.site, event.set / kSetsPerPage);
  if (key != latest_key_) {
    latest_key_ = key;
    latest_page_ = &pages_[key];
  }
  HitsAndMisses& counts = (*latest_page_)[event.set % kSetsPerPage];
  ++(event.hit ? counts.hits : counts.misses);
}

std::vector<L2Cell> L2Heatmap::Cells() const {
  std::vector<L2Cell> cells;
  for (const auto& [key, page] : pages_) {
    for (int64_t i = 0; i < kSetsPerPage; ++i) {
      if (page[i].Total() > 0)
        cells.push_back({key.first, static_cast<int32_t>(key.second * kSetsPerPage + i), page[i]});
    }
  }
  return cells;
}

}  // namespace pemsim
