#include "profiler/collect/data_extent.h"

#include <algorithm>

namespace pemsim {

void DataExtent::OnIssue(const IssueEvent& event) {
  for (const Access& access : event.footprint) Add(access);
}

void DataExtent::OnScalar(const ScalarEvent& event) {
  if (event.kind == ScalarEvent::Kind::kCached || event.kind == ScalarEvent::Kind::kUncached)
    Add(event.access);
}

void DataExtent::Add(const Access& access) {
  if (access.space != Space::kGm) return;
  auto found = by_array_end_.upper_bound(access.base);
  if (found == by_array_end_.end() || access.base < found->second.array.base) {
    const Array array = find_(access.base);
    found = by_array_end_.emplace(array.base + array.size, Extent{array, access.base, access.base}).first;
  }
  Extent& extent = found->second;
  extent.first = std::min(extent.first, access.base);
  extent.end = std::max(extent.end, access.End());
}

Bytes DataExtent::Total() const {
  constexpr Bytes kLargestTiling(2048);
  Bytes inputs;
  Bytes all;
  for (const auto& [end, extent] : by_array_end_) {
    all += extent.end - extent.first;
    if (extent.array.is_input) inputs += extent.end - extent.first;
  }
  return inputs > kLargestTiling ? inputs : all;
}

}  // namespace pemsim
