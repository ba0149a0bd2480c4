// The flags by which the cores of a launch wait for each other.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "cores/sync/flags.h"
#include "isa/abi.h"

namespace pemsim {

// A set takes effect once every core of its party has made one. It then counts up the flag on the receivers.
class CrossCoreFlags {
 public:
  // Those that must set a flag for it to rise.
  struct Party {
    std::vector<int32_t> arrived;
    std::vector<int32_t> absent;
    Site last_set = kNoSite;
    int64_t later_blocks = 0;  // They belong to it too, but have no core until others have ended.
  };

  CrossCoreFlags(const Probes& probes, int64_t blocks) : probes_(probes), blocks_(blocks) {}

  // Cores join in the order of their ids. `notify` is called when one of the core's flags is raised.
  void Join(const CorePlace& place, std::function<void()> notify);

  // `arrival` is when the set would reach the receivers. Throws KernelFault if sets pile up without end.
  void Set(int32_t core, CrossCoreScope scope, uint32_t id, const ReadyTime& arrival, Site site);

  // Empty until the matching sets are known.
  std::optional<ReadyTime> Lower(int32_t core, uint32_t id);

  // Of the peers in the mask `peers`, the one whose flag is the first to rise, as far as is known.
  std::optional<uint32_t> FirstPeer(int32_t core, uint64_t peers) const;
  static constexpr uint32_t FlagOfPeer(int64_t peer) { return kCrossCoreFlags + peer; }

  // The party that has begun to raise the flag on `core`. If none has, only `last_set` is filled in.
  Party Awaited(int32_t core, uint32_t id) const;

  // Flags that are up with no wait for them, each with a place that set it.
  std::vector<std::pair<uint32_t, Site>> Leftovers() const;

 private:
  using Counters = std::array<std::vector<ReadyTime>, kCrossCoreFlags + kMaxPeers>;

  struct Member : CorePlace {
    int32_t id;
    std::function<void()> notify;
    std::array<Counters, Index(CrossCoreScope::kCount)> sent;
    Counters raised;
    std::array<std::optional<Site>, kCrossCoreFlags> last_set;
    std::array<std::optional<Site>, kCrossCoreFlags> last_raised_by;
  };

  static bool IsNear(const Member& a, const Member& b, CrossCoreScope scope) {
    return scope == CrossCoreScope::kAllOfKind || a.group == b.group;
  }
  static bool Receives(const Member& member, const Member& setter, CrossCoreScope scope) {
    return IsNear(member, setter, scope) &&
           (member.kind != setter.kind) == (scope == CrossCoreScope::kOtherKind);
  }
  int64_t LaterBlocks(CrossCoreScope scope) const {
    return scope == CrossCoreScope::kAllOfKind ? blocks_ - members_.back().group - 1 : 0;
  }
  void SetOnPeer(const Member& setter, int64_t peer, const ReadyTime& arrival);
  void Report(const CrossCoreEvent& event) const;

  const Probes& probes_;
  int64_t blocks_;
  std::deque<Member> members_;
};

}  // namespace pemsim
