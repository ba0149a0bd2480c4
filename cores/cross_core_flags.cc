#include "cores/cross_core_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/finding.h"

namespace pemsim {
namespace {

void Push(std::vector<Release>& sets, uint32_t id, const Release& release) {
  constexpr size_t kMaxUnconsumed = 4096;
  if (sets.size() == kMaxUnconsumed) {
    throw KernelFault(
        FindingKind::kUnconsumedFlag,
        fmt::format("cross-core flag {} has been set {} times with no wait for it", id, sets.size()));
  }
  sets.push_back(release);
}

Release Pop(std::vector<Release>& sets) {
  const Release first = sets.front();
  sets.erase(sets.begin());
  return first;
}

}  // namespace

void CrossCoreFlags::Join(CoreKind kind, int64_t group, int64_t sub_block, std::function<void()> notify) {
  members_.push_back({kind, group, sub_block, std::move(notify)});
}

// One side may run far ahead of the other, so these sets have no limit.
void CrossCoreFlags::SetOnPeer(const Member& setter, int64_t peer, const Release& arrival) {
  for (Member& member : members_) {
    if (member.group != setter.group || member.kind == setter.kind || member.sub_block != peer) continue;
    member.raised[FlagOfPeer(setter.sub_block)].push_back(arrival);
    member.notify();
  }
}

void CrossCoreFlags::Set(int32_t core, CrossCoreScope scope, uint32_t id, const Release& arrival) {
  Member& setter = members_[core];
  if (scope == CrossCoreScope::kPeer) return SetOnPeer(setter, id, arrival);
  const auto sent = [&](Member& member) -> std::vector<Release>& { return member.sent[Index(scope)][id]; };
  const auto is_near = [&](const Member& member) {
    return scope == CrossCoreScope::kAllOfKind || member.group == setter.group;
  };
  const auto sends = [&](const Member& member) { return is_near(member) && member.kind == setter.kind; };
  Push(sent(setter), id, arrival);
  if (std::ranges::any_of(members_, [&](Member& member) { return sends(member) && sent(member).empty(); }))
    return;
  Release last;
  for (Member& member : members_) {
    if (sends(member)) last = Later(last, Pop(sent(member)));
  }
  for (Member& member : members_) {
    if (!is_near(member) || sends(member) == (scope == CrossCoreScope::kOtherKind)) continue;
    Push(member.raised[id], id, last);
    member.notify();
  }
}

std::optional<Release> CrossCoreFlags::Lower(int32_t core, uint32_t id) {
  std::vector<Release>& raised = members_[core].raised[id];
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

int64_t CrossCoreFlags::Count(int32_t core, uint32_t id, Cycles time) const {
  return std::ranges::count_if(members_[core].raised[id],
                               [&](const Release& raised) { return raised.time <= time; });
}

}  // namespace pemsim
