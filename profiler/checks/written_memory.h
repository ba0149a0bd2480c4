// Which bytes of global memory the host or a kernel has written. It lasts from launch to launch.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "profiler/checks/overlap.h"
#include "sim/counters.h"
#include "sim/finding.h"
#include "sim/launch_result.h"

namespace pemsim {

// A kernel stored values that came from unwritten bytes. They are padding unless the host fetches them.
struct SuspectStore : DeferredFinding {
  std::optional<Address> source;  // If they came from global memory.
};

// Memory that it has not been told of counts as written, and so do the gaps of a strided write.
class WrittenMemory {
 public:
  void Allocate(const ByteRange& range) { allocations_[range.begin] = {range.end}; }
  void Free(Address base) { allocations_.erase(base); }
  void Write(const ByteRange& range);
  // The bytes have been overwritten with ones that nothing wrote.
  void Forget(const ByteRange& range);

  // That of `range` itself, if it lies in no allocation.
  Address EndOfAllocation(const ByteRange& range) const;
  bool IsUntouched(Address address) const;
  // The first run of unwritten bytes in `range`, which lies in one allocation.
  std::optional<ByteRange> FirstGap(const ByteRange& range) const;

  void AddSuspect(const ByteRange& range, const std::shared_ptr<SuspectStore>& store);
  // The stores whose bytes the host would fetch from `range`. Each is returned once.
  std::vector<std::shared_ptr<const SuspectStore>> Fetch(const ByteRange& range);

  // The first run of unwritten bytes in `range`, if the host has not yet been told of one in its allocation.
  std::optional<ByteRange> TakeFetchedGap(const ByteRange& range);

  // Unwritten bytes at these addresses have come to matter. The runtime may know why they are unwritten.
  std::vector<Address> blamed;

 private:
  struct Allocation {
    Address end;
    std::map<Address, Address> written;  // Runs that do not touch.
    std::vector<std::pair<ByteRange, std::shared_ptr<SuspectStore>>> suspects;
    bool gap_was_fetched = false;
  };

  template <class Map>
  static auto* Find(Map& allocations, Address address) {
    const auto after = allocations.upper_bound(address);
    const bool found = after != allocations.begin() && address < std::prev(after)->second.end;
    return found ? &std::prev(after)->second : nullptr;
  }

  std::map<Address, Allocation> allocations_;
};

}  // namespace pemsim
