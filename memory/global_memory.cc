#include "memory/global_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {

std::optional<Address> GlobalMemory::Allocate(Bytes size, Bytes spare) {
  constexpr int64_t kSizeGranule = 32;
  if (size <= Bytes(0) || size > capacity_ - used_) return std::nullopt;
  const Bytes rounded = Bytes(RoundUp(size.count(), kSizeGranule)) + spare;
  const Address base = next_;
  allocations_.emplace(base, Allocation{base, size, rounded, HostPages::Poisoned(rounded)});
  used_ += rounded;
  // The gap keeps an access just past the end from landing in the next allocation.
  next_ = base + Bytes(RoundUp(size.count(), kAlignment) + kAlignment);
  return base;
}

bool GlobalMemory::Free(Address base) {
  const auto found = allocations_.find(base);
  if (found == allocations_.end()) return false;
  used_ -= found->second.size;
  allocations_.erase(found);
  return true;
}

std::vector<GlobalMemory::Extent> GlobalMemory::Extents() const {
  std::vector<Extent> extents;
  extents.reserve(allocations_.size());
  for (const auto& [base, allocation] : allocations_) extents.push_back({base, allocation.requested});
  return extents;
}

void GlobalMemory::Restore(const std::vector<Extent>& extents) {
  for (const Extent& old : Extents()) {
    if (!std::ranges::binary_search(extents, old.base, {}, &Extent::base)) Free(old.base);
  }
  for (const Extent& extent : extents) {
    if (allocations_.contains(extent.base)) continue;
    next_ = extent.base;
    Allocate(extent.requested);
  }
}

const Allocation* GlobalMemory::Below(Address address) const {
  const auto after = allocations_.upper_bound(address);
  return after == allocations_.begin() ? nullptr : &std::prev(after)->second;
}

const Allocation* GlobalMemory::Find(Address address) const {
  const Allocation* below = Below(address);
  return below != nullptr && below->Holds(address, Bytes(1)) ? below : nullptr;
}

const Allocation& GlobalMemory::Check(const Access& access, std::string_view who) const {
  const Allocation* allocation = Find(access.base);
  if (allocation != nullptr && allocation->Holds(access.base, access.Span())) return *allocation;
  throw KernelFault(FindingKind::kOutOfBounds,
                    fmt::format("{} {} {} of GM at {:#x}, {}", who, access.writes() ? "writes" : "reads",
                                Counted(access.Span().count(), "byte"), access.base.value(),
                                ExplainMiss(access.base, access.Span())));
}

std::string GlobalMemory::ExplainMiss(Address address, Bytes length) const {
  const Allocation* below = Below(address);
  const bool near_below =
      below != nullptr &&
      address < below->base + Bytes(RoundUp(below->requested.count(), kAlignment) + kAlignment);
  if (Covers(address) && !near_below) return "which is in memory that has been freed";
  // Adding a 32-bit offset that has gone negative lands at most 16 GiB below, for elements of 8 bytes.
  constexpr Bytes kReachOfNegativeOffset(int64_t{16} << 30);
  if (address < first_ && first_ - address <= kReachOfNegativeOffset)
    return fmt::format(
        "which is {} below the device's memory (a negative offset, or one that overflowed 32 bits?)",
        Counted((first_ - address).count(), "byte"));
  if (below == nullptr || address > next_ + capacity_) {
    return "which is in no device allocation (a host pointer, or one that was never set?)";
  }
  return fmt::format("which ends {} past the {}-byte allocation at {:#x}",
                     Counted((address + length - (below->base + below->requested)).count(), "byte"),
                     Grouped(below->requested.count()), below->base.value());
}

}  // namespace pemsim
