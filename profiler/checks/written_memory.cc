#include "profiler/checks/written_memory.h"

#include <algorithm>
#include <utility>

namespace pemsim {

void WrittenMemory::Write(const ByteRange& range) {
  // Past this, scattered writes count as one, which bounds the memory.
  constexpr size_t kMostRuns = 1024;
  Allocation* allocation = Find(allocations_, range.begin);
  if (allocation == nullptr) return;
  std::erase_if(allocation->suspects, [&](const auto& suspect) { return suspect.first.Meets(range); });
  std::map<Address, Address>& runs = allocation->written;
  auto next = runs.upper_bound(range.begin);
  const bool extends = next != runs.begin() && std::prev(next)->second >= range.begin;
  Address& end = (extends ? std::prev(next) : runs.emplace_hint(next, range.begin, range.end))->second;
  end = std::max(end, range.end);
  for (; next != runs.end() && next->first <= end; next = runs.erase(next)) end = std::max(end, next->second);
  if (runs.size() > kMostRuns) runs = {{runs.begin()->first, runs.rbegin()->second}};
}

void WrittenMemory::Forget(const ByteRange& range) {
  Allocation* allocation = Find(allocations_, range.begin);
  if (allocation == nullptr) return;
  std::map<Address, Address> kept;
  for (const auto& [begin, end] : allocation->written) {
    if (begin < range.begin) kept.emplace(begin, std::min(end, range.begin));
    if (end > range.end) kept.emplace(std::max(begin, range.end), end);
  }
  allocation->written = std::move(kept);
}

Address WrittenMemory::EndOfAllocation(const ByteRange& range) const {
  const Allocation* allocation = Find(allocations_, range.begin);
  return allocation == nullptr ? range.end : allocation->end;
}

bool WrittenMemory::IsUntouched(Address address) const {
  const Allocation* allocation = Find(allocations_, address);
  return allocation != nullptr && allocation->written.empty();
}

std::optional<ByteRange> WrittenMemory::FirstGap(const ByteRange& range) const {
  const Allocation* allocation = Find(allocations_, range.begin);
  if (allocation == nullptr) return std::nullopt;
  const std::map<Address, Address>& runs = allocation->written;
  const auto next = runs.upper_bound(range.begin);
  const ByteRange gap{next == runs.begin() ? range.begin : std::max(range.begin, std::prev(next)->second),
                      std::min(range.end, next == runs.end() ? allocation->end : next->first)};
  return gap.begin < gap.end ? std::optional(gap) : std::nullopt;
}

void WrittenMemory::AddSuspect(const ByteRange& range, const std::shared_ptr<SuspectStore>& store) {
  constexpr size_t kMostSuspects = 64;
  Allocation* allocation = Find(allocations_, range.begin);
  if (allocation != nullptr && allocation->suspects.size() < kMostSuspects)
    allocation->suspects.emplace_back(range, store);
}

std::vector<std::shared_ptr<const SuspectStore>> WrittenMemory::Fetch(const ByteRange& range) {
  std::vector<std::shared_ptr<const SuspectStore>> fetched;
  const Allocation* allocation = Find(allocations_, range.begin);
  if (allocation == nullptr) return fetched;
  for (const auto& [bytes, store] : allocation->suspects) {
    if (bytes.Meets(range) && !std::exchange(store->reported, true)) fetched.push_back(store);
  }
  return fetched;
}

std::optional<ByteRange> WrittenMemory::TakeFetchedGap(const ByteRange& range) {
  const std::optional<ByteRange> gap = FirstGap(range);
  if (!gap || std::exchange(Find(allocations_, range.begin)->gap_was_fetched, true)) return std::nullopt;
  return gap;
}

}  // namespace pemsim
