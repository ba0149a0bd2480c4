#include "profiler/checks/polls.h"

#include <algorithm>

namespace pemsim {

void Polls::OnFetch(const Fetch& fetch) {
  constexpr size_t kMostFetches = 64;  // In one turn of a loop: a word for each core of the chip.
  awaits_look_ = awaits_look_ || !fetch.was_examined;
  if (fetch.was_examined) sites_.examined.insert(fetch.site);
  const auto last = std::ranges::find_if(fetches_, [&](const Fetch& other) {
    return other.tile.base == fetch.tile.base && other.site == fetch.site &&
           other.destination == fetch.destination;
  });
  if (last == fetches_.end()) {
    if (fetches_.size() == kMostFetches) fetches_.clear();
    fetches_.push_back(fetch);
    return;
  }
  if (last->was_examined && last->epoch != fetch.epoch) sites_.polling.insert(fetch.site);
  *last = fetch;
}

std::vector<Polls::Fetch> Polls::OnLook(const PipeClock& known) {
  std::vector<Fetch> arrived;
  awaits_look_ = false;
  for (Fetch& fetch : fetches_) {
    if (fetch.was_examined) continue;
    fetch.was_examined = known[fetch.pipe] >= fetch.epoch;
    if (fetch.was_examined) {
      sites_.examined.insert(fetch.site);
      arrived.push_back(fetch);
    } else {
      awaits_look_ = true;
    }
  }
  return arrived;
}

}  // namespace pemsim
