// Tells whether two cores that write the same bytes write the same values, which is no race in any order.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "profiler/checks/tile.h"
#include "sim/probe.h"

namespace pemsim {

class StoreComparison {
 public:
  struct Store {
    Tile tile;
    StoreEvent transfer;
    const std::byte* bytes;  // Of a scalar store. A transfer's are read from memory, when it has ended.
  };

  // It is told whether they are known to differ, as opposed to not being computed.
  using Complaint = std::function<void(bool is_sure)>;

  explicit StoreComparison(const LaunchEvent& launch)
      : launch_(launch), ended_(launch.cores.size() * kPipeCount) {}

  // Calls `complain`, now or later, unless the two agree.
  void Compare(const Store& a, const Store& b, Complaint complain);
  void OnStore(const StoreEvent& event);

 private:
  struct Pair {
    Tile a;
    Tile b;
    Complaint complain;
    std::optional<size_t> first_digest;
  };

  InstructionId& LastEnded(const StoreEvent& event) {
    return ended_[event.core * kPipeCount + Index(event.pipe)];
  }
  // With null `bytes`, of what memory holds.
  void TakeDigest(Pair& pair, const std::byte* bytes, Address base) const;

  const LaunchEvent& launch_;
  std::vector<InstructionId> ended_;
  std::multimap<InstructionId, std::shared_ptr<Pair>> waiting_;
};

}  // namespace pemsim
