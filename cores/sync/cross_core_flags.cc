#include "cores/sync/cross_core_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/finding.h"

namespace pemsim {
namespace {

void Push(std::vector<ReadyTime>& sets, uint32_t id, const ReadyTime& release) {
  constexpr size_t kMaxUnconsumed = 4096;
  if (sets.size() == kMaxUnconsumed) {
    throw KernelFault(
        FindingKind::kUnconsumedFlag,
        fmt::format("cross-core flag {} has been set {} times with no wait for it", id, sets.size()));
  }
  sets.push_back(release);
}

ReadyTime Pop(std::vector<ReadyTime>& sets) {
  const ReadyTime first = sets.front();
  sets.erase(sets.begin());
  return first;
}

}  // namespace

void CrossCoreFlags::Join(const CorePlace& place, std::function<void()> notify) {
  members_.push_back({place, static_cast<int32_t>(members_.size()), std::move(notify)});
}

void CrossCoreFlags::Report(const CrossCoreEvent& event) const {
  for (Probe* probe : probes_.issues) probe->OnCrossCore(event);
}

// One side may run far ahead of the other, so these sets have no limit.
void CrossCoreFlags::SetOnPeer(const Member& setter, int64_t peer, const ReadyTime& arrival) {
  for (Member& member : members_) {
    if (member.group != setter.group || member.kind == setter.kind || member.sub_block != peer) continue;
    member.raised[FlagOfPeer(setter.sub_block)].push_back(arrival);
    Report({{&arrival.producer, 1},
            {&member.id, 1},
            static_cast<uint8_t>(FlagOfPeer(setter.sub_block)),
            arrival.time});
    member.notify();
  }
}

void CrossCoreFlags::Set(int32_t core, CrossCoreScope scope, uint32_t id, const ReadyTime& arrival,
                         Site site) {
  Member& setter = members_[core];
  if (scope == CrossCoreScope::kPeer) return SetOnPeer(setter, id, arrival);
  const auto sent = [&](Member& member) -> std::vector<ReadyTime>& { return member.sent[Index(scope)][id]; };
  const auto sends = [&](const Member& member) {
    return IsNear(member, setter, scope) && member.kind == setter.kind;
  };
  Push(sent(setter), id, arrival);
  setter.last_set[id] = site;
  if (LaterBlocks(scope) > 0) return;
  if (std::ranges::any_of(members_, [&](Member& member) { return sends(member) && sent(member).empty(); }))
    return;
  ReadyTime last;
  std::vector<InstructionId> sets;
  for (Member& member : members_) {
    if (!sends(member)) continue;
    sets.push_back(sent(member).front().producer);
    last = Later(last, Pop(sent(member)));
  }
  std::vector<int32_t> receivers;
  for (Member& member : members_) {
    if (!Receives(member, setter, scope)) continue;
    Push(member.raised[id], id, last);
    member.last_raised_by[id] = site;
    receivers.push_back(member.id);
    member.notify();
  }
  Report({sets, receivers, static_cast<uint8_t>(id), last.time});
}

CrossCoreFlags::Party CrossCoreFlags::Awaited(int32_t core, uint32_t id) const {
  using enum CrossCoreScope;
  const Member& waiter = members_[core];
  for (const CrossCoreScope scope : {kAllOfKind, kBlock, kOtherKind}) {
    Party party{.later_blocks = LaterBlocks(scope)};
    for (const Member& member : members_) {
      if (!Receives(waiter, member, scope)) continue;
      const bool arrived = !member.sent[Index(scope)][id].empty();
      (arrived ? party.arrived : party.absent).push_back(member.id);
      if (arrived) party.last_set = member.last_set[id].value_or(kNoSite);
    }
    if (!party.arrived.empty()) return party;
  }
  return {.last_set = waiter.last_raised_by[id].value_or(kNoSite)};
}

std::vector<std::pair<uint32_t, Site>> CrossCoreFlags::Leftovers() const {
  std::vector<std::pair<uint32_t, Site>> leftovers;
  for (const Member& member : members_) {
    for (uint32_t id = 0; id < kCrossCoreFlags; ++id) {
      if (!member.raised[id].empty()) leftovers.emplace_back(id, member.last_raised_by[id].value_or(kNoSite));
    }
  }
  return leftovers;
}

std::optional<ReadyTime> CrossCoreFlags::Lower(int32_t core, uint32_t id) {
  std::vector<ReadyTime>& raised = members_[core].raised[id];
  if (raised.empty()) return std::nullopt;
  return Pop(raised);
}

std::optional<uint32_t> CrossCoreFlags::FirstPeer(int32_t core, uint64_t peers) const {
  std::optional<uint32_t> first;
  const auto raised = [&](uint32_t peer) -> auto& { return members_[core].raised[FlagOfPeer(peer)]; };
  for (uint32_t peer = 0; peer < kMaxPeers; ++peer) {
    if ((peers >> peer & 1) == 0 || raised(peer).empty()) continue;
    if (!first || raised(peer).front().time < raised(*first).front().time) first = peer;
  }
  return first;
}

}  // namespace pemsim
