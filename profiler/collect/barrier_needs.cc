#include "profiler/collect/barrier_needs.h"

#include <algorithm>
#include <utility>

#include "isa/instruction.h"

namespace pemsim {
namespace {

// A store of no more than this to global memory may tell another core that earlier ones have ended.
constexpr Bytes kLargestSignal(64);
constexpr size_t kAll = Index(Pipe::kScalar);

// These pass values to each other in registers, which no footprint shows.
bool UsesVectorRegisters(Opcode opcode) {
  using enum Opcode;
  return opcode == kVcmp || opcode == kLoadCompareMask || opcode == kStoreCompareMask ||
         opcode == kVselRegister || opcode == kVselRegisterScalar;
}

int32_t FlagKey(Pipe from, Pipe to, uint8_t id) {
  return static_cast<int32_t>((Index(from) * kPipeCount + Index(to)) << 8 | id);
}

template <class Clock>
void Join(Clock& clock, const Clock& other) {
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) clock[pipe] = std::max(clock[pipe], other[pipe]);
}

}  // namespace

void BarrierNeeds::History::Add(const Touch& touch) {
  if (count++ < kKept) {
    recent.push_back(touch);
    return;
  }
  const Touch oldest = std::exchange(recent[(count - 1) % kKept], touch);
  Touch& hull = older[Index(oldest.space)][oldest.writes ? 1 : 0];
  const Touch before = std::exchange(hull, oldest);
  if (before.id == InstructionId::kNone) return;
  hull.begin = std::min(hull.begin, before.begin);
  hull.end = std::max(hull.end, before.end);
}

bool BarrierNeeds::History::Conflicts(const Touch& touch, InstructionId known, InstructionId barrier) const {
  const auto conflicts = [&](const Touch& earlier) {
    return earlier.id > known && earlier.space == touch.space && (earlier.writes || touch.writes) &&
           earlier.begin < touch.end && touch.begin < earlier.end;
  };
  // Newest first, since flags have ordered all but the last few.
  for (size_t back = 1; back <= recent.size(); ++back) {
    const Touch& earlier = recent[(count - back) % kKept];
    if (earlier.id <= known) return false;
    if (earlier.id < barrier && conflicts(earlier)) return true;
  }
  return std::ranges::any_of(older[Index(touch.space)], conflicts);
}

void BarrierNeeds::OnLaunchStart(const LaunchEvent& event) {
  auto_sync_ = event.auto_sync;
  cores_.resize(event.cores.size());
}

void BarrierNeeds::OnBlockStart(const BlockEvent& event) {
  if (cores_[event.core].latest != Clock{}) cores_[event.core] = {};
  cores_[event.core].flags.clear();
}

void BarrierNeeds::Need(CoreOrder& core, Pipe scope) {
  const Barrier barrier = std::exchange(core.pending[Index(scope)], {});
  if (barrier.site == kNoSite) return;
  verdicts_[barrier.site].needed = true;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    if (scope != Pipe::kScalar && pipe != Index(scope)) continue;
    InstructionId& known = core.clocks[Index(scope)][pipe];
    known = std::max(known, barrier.id);
  }
}

void BarrierNeeds::Check(CoreOrder& core, Pipe pipe, const Touch& touch) {
  const auto conflicts = [&](size_t with, size_t scope) {
    const InstructionId known = std::max(core.clocks[Index(pipe)][with], core.clocks[kAll][with]);
    return core.pending[scope].id > known && core.latest[with] > known &&
           core.histories[with].Conflicts(touch, known, core.pending[scope].id);
  };
  const bool signals = touch.space == Space::kGm && touch.writes && touch.end - touch.begin <= kLargestSignal;
  if (pipe != Pipe::kScalar && (signals || conflicts(Index(pipe), Index(pipe)))) Need(core, pipe);
  if (core.pending[kAll].site == kNoSite) return;
  for (size_t with = kAll + 1; with < kPipeCount; ++with) {
    const bool automatic = auto_sync_ && pipe == Pipe::kVector && with == Index(pipe);
    if (signals || (!automatic && conflicts(with, kAll))) return Need(core, Pipe::kScalar);
  }
}

void BarrierNeeds::Order(CoreOrder& core, const IssueEvent& event) {
  const size_t pipe = Index(event.pipe);
  if (event.sync.kind == Sync::Kind::kSetFlag) {
    Clock clock = core.clocks[pipe];
    Join(clock, core.clocks[kAll]);
    clock[pipe] = event.id;
    core.flags.emplace_back(FlagKey(event.pipe, event.sync.other, event.sync.id), clock);
    return;
  }
  const auto set = std::ranges::find(core.flags, FlagKey(event.sync.other, event.pipe, event.sync.id),
                                     &std::pair<int32_t, Clock>::first);
  if (set != core.flags.end()) {
    Join(core.clocks[pipe], set->second);
    core.flags.erase(set);
  }
}

void BarrierNeeds::OnIssue(const IssueEvent& event) {
  CoreOrder& core = cores_[event.core];
  switch (event.sync.kind) {
    case Sync::Kind::kSetFlag:
    case Sync::Kind::kWaitFlag:
      return Order(core, event);
    case Sync::Kind::kSetCrossCore:
      return Need(core, Pipe::kScalar);
    case Sync::Kind::kWaitCrossCore:
      return;
    case Sync::Kind::kBarrier: {
      Verdict& verdict = verdicts_[event.site];
      ++verdict.count;
      core.pending[Index(event.pipe)] = {event.id, event.site};
      core.latest[kAll] = event.id;
      const bool follows_store = event.pipe == Pipe::kScalar && std::exchange(core.stored, false);
      if (verdict.needed || follows_store) Need(core, event.pipe);
      return;
    }
    case Sync::Kind::kNone:
      break;
  }
  if (UsesVectorRegisters(event.instruction.info->opcode)) Need(core, event.pipe);
  const auto touch = [&](const Access& access) {
    return Touch{event.id, access.base, access.End(), access.space, access.writes()};
  };
  if (core.pending[Index(event.pipe)].site != kNoSite || core.pending[kAll].site != kNoSite) {
    for (const Access& access : event.footprint) Check(core, event.pipe, touch(access));
  }
  for (const Access& access : event.footprint) core.histories[Index(event.pipe)].Add(touch(access));
  core.latest[Index(event.pipe)] = event.id;
}

void BarrierNeeds::OnScalar(const ScalarEvent& event) {
  CoreOrder& core = cores_[event.core];
  const Access& access = event.access;
  if (event.kind == ScalarEvent::Kind::kCached) {
    Check(core, Pipe::kScalar,
          {InstructionId::kNone, access.base, access.End(), access.space, access.writes()});
    // A barrier may also be what makes a pipe see this store.
    if (access.writes()) core.stored = true;
  } else if (event.kind != ScalarEvent::Kind::kAutoSync) {
    Need(core, Pipe::kScalar);
  }
}

void BarrierNeeds::AddTallies(std::vector<Counters>& sites) const {
  for (const auto& [site, verdict] : verdicts_) {
    if (!verdict.needed) sites[Index(site)][Tally::kNeedlessBarriers] += verdict.count;
  }
}

}  // namespace pemsim
