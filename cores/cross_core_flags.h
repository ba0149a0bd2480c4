// The flags by which the cores of a launch wait for each other.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "cores/flags.h"
#include "isa/abi.h"

namespace pemsim {

// A set takes effect once every core of its party has made one. It then counts up the flag on the receivers.
class CrossCoreFlags {
 public:
  // Cores join in the order of their ids. `notify` is called when one of the core's flags is raised.
  void Join(CoreKind kind, int64_t group, int64_t sub_block, std::function<void()> notify);

  // `arrival` is when the set would reach the receivers. Throws KernelFault if sets pile up without end.
  void Set(int32_t core, CrossCoreScope scope, uint32_t id, const Release& arrival);

  // Empty until the matching sets are known.
  std::optional<Release> Lower(int32_t core, uint32_t id);

  // Of the peers in the mask `peers`, the one whose flag is the first to rise, as far as is known.
  std::optional<uint32_t> FirstPeer(int32_t core, uint64_t peers) const;
  static constexpr uint32_t FlagOfPeer(int64_t peer) { return kCrossCoreFlags + peer; }

  // How many times the flag has been raised by `time` and not yet lowered.
  int64_t Count(int32_t core, uint32_t id, Cycles time) const;

 private:
  using Counters = std::array<std::vector<Release>, kCrossCoreFlags + kMaxPeers>;

  struct Member {
    CoreKind kind;
    int64_t group;
    int64_t sub_block;
    std::function<void()> notify;
    std::array<Counters, Index(CrossCoreScope::kCount)> sent;
    Counters raised;
  };

  void SetOnPeer(const Member& setter, int64_t peer, const Release& arrival);

  std::deque<Member> members_;
};

}  // namespace pemsim
