#include "profiler/collect/l2_heatmap.h"

namespace pemsim {

void L2Heatmap::OnL2Burst(std::span<const L2Event> events) {
  std::vector<std::unique_ptr<Page>>& pages = pages_[events.front().site];
  for (const L2Event& event : events) {
    const auto set = static_cast<size_t>(event.set);
    if (set / kSetsPerPage >= pages.size()) pages.resize(set / kSetsPerPage + 1);
    std::unique_ptr<Page>& page = pages[set / kSetsPerPage];
    if (!page) {
      page = std::make_unique<Page>();
      ++page_count_;
    }
    HitsAndMisses& counts = (*page)[set % kSetsPerPage];
    // A transfer mostly goes on through the next sets.
    __builtin_prefetch(&(*page)[(set + kSetsAhead) % kSetsPerPage]);
    ++(event.hit ? counts.hits : counts.misses);
  }
}

std::vector<L2Cell> L2Heatmap::Cells() const {
  std::vector<L2Cell> cells;
  cells.reserve(page_count_ * kSetsPerPage);
  for (const auto& [site, pages] : pages_) {
    for (int32_t first = 0; const std::unique_ptr<Page>& page : pages) {
      for (int32_t i = 0; page && i < kSetsPerPage; ++i) {
        if ((*page)[i].Total() > 0) cells.push_back({site, first + i, (*page)[i]});
      }
      first += kSetsPerPage;
    }
  }
  return cells;
}

}  // namespace pemsim
