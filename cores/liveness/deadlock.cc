#include "cores/liveness/deadlock.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cores/liveness/code_map.h"
#include "support/text.h"

namespace pemsim {
namespace {

// "blocks 0-3, 7".
std::string Blocks(const std::deque<Core>& cores, const std::vector<int32_t>& ids) {
  std::set<int64_t> blocks;
  for (const int32_t id : ids) blocks.insert(cores[id].state().block);
  std::vector<std::string> runs;
  for (const int64_t first : blocks) {
    if (blocks.contains(first - 1)) continue;
    int64_t last = first;
    while (blocks.contains(last + 1)) ++last;
    runs.push_back(last == first ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return fmt::format("block{} {}", blocks.size() == 1 ? "" : "s", Join(runs, ", "));
}

class Explainer {
 public:
  Explainer(const Launch& launch, const std::deque<Core>& cores) : launch_(launch), cores_(cores) {}

  void Add(const Core& core, const Waiter& waiter) {
    if (std::ranges::count(waiters_, waiter.site, &Location::site) > 0) return;
    waiters_.push_back({waiter.site, waiter.flag              ? ForFlag(core, waiter, *waiter.flag)
                                     : waiter.cross_core_flag ? ForCrossCore(core, *waiter.cross_core_flag)
                                                              : ForUnitFlag(waiter.pipe)});
  }

  std::vector<Location> Mentions() const {
    std::vector<Location> locations = waiters_;
    locations.insert(locations.end(), setters_.begin(), setters_.end());
    return locations;
  }

 private:
  static std::string ForUnitFlag(Pipe pipe) {
    return fmt::format("{} waits for {} with unitFlag 3 to hand over its part of L0C", Name(pipe),
                       pipe == Pipe::kFixpipe ? "an Mmad" : "a Fixpipe");
  }

  std::string ForFlag(const Core& core, const Waiter& waiter, Flag flag) {
    const std::string waits = fmt::format("{} waits for flag {}, ", Name(flag.to), flag.Text());
    if (waiter.queued_set != kNoSite) {
      AddSetter(waiter.queued_set,
                fmt::format("this would set {}, but {} is held up before it", flag.Text(), Name(flag.from)));
      return waits + "whose SetFlag is queued behind another wait";
    }
    int64_t sets = 0;
    for (const Flags::State& state : core.state().flags.states()) {
      const bool similar = state.flag.from == flag.from || state.flag.to == flag.to ||
                           (state.flag.from == flag.to && state.flag.to == flag.from);
      if (state.flag == flag && state.sets > 0) {
        sets = state.sets;
        AddSetter(state.last_set, fmt::format("{} was last set here", flag.Text()));
      } else if (similar && state.sets > state.waits) {
        AddSetter(state.last_set,
                  fmt::format("this set {}, which nothing has waited for", state.flag.Text()));
      }
    }
    AddUnreached(core.state().kind(), [&](const Operation& operation) {
      return operation.info->opcode == Opcode::kSetFlag && operation.From() == flag.from &&
             operation.To() == flag.to;
    });
    return waits + (sets == 0 ? "which nothing has set"
                              : fmt::format("whose {} earlier waits have used up", Counted(sets, "set")));
  }

  std::string ForCrossCore(const Core& core, uint32_t flag) {
    const std::string_view kind = Name(core.state().kind());
    if (flag >= kCrossCoreFlags)
      return fmt::format("a {} core waits for a Matmul object's message from the other side", kind);
    const std::string waits = fmt::format("a {} core waits for cross-core flag {}", kind, flag);
    const CrossCoreFlags::Party party = launch_.cross_core_flags.Awaited(core.state().id, flag);
    if (party.arrived.empty()) {
      if (party.last_set != kNoSite)
        AddSetter(party.last_set, fmt::format("flag {} was last set here", flag));
      for (const CoreKind setter : kCoreKinds) {
        AddUnreached(setter, [](const Operation& operation) {
          return operation.info->opcode == Opcode::kSetCrossCore;
        });
      }
      return waits + (party.last_set == kNoSite ? ", which no core has set for it"
                                                : ", whose sets earlier waits have used up");
    }
    AddSetter(party.last_set, fmt::format("flag {} was set here", flag));
    std::string text = fmt::format("{}, which every core of its party must set. {} arrived ({})", waits,
                                   Counted(std::ssize(party.arrived), "core"), Blocks(cores_, party.arrived));
    if (party.later_blocks > 0) {
      text += fmt::format("; {} can never start, since the launch has more blocks than the chip has cores",
                          Counted(party.later_blocks, "more block"));
    }
    for (const bool running : {false, true}) {
      std::vector<int32_t> absent = party.absent;
      std::erase_if(absent, [&](int32_t id) { return cores_[id].running() != running; });
      if (absent.empty()) continue;
      text += fmt::format("; {} {} ({})", absent.size(), running ? "got stuck elsewhere" : "ended without it",
                          Blocks(cores_, absent));
    }
    return text;
  }

  // An id is a register's value, so these are candidates.
  template <class Sets>
  void AddUnreached(CoreKind kind, Sets sets) {
    constexpr int kMost = 3;
    int added = 0;
    for (size_t i = 0; i < launch_.result.sites.size() && added < kMost; ++i) {
      const bool on_cube = launch_.result.origins[i].pc.value() >= kCubeCodeBase;
      if (launch_.result.sites[i].count > 0 || on_cube != (kind == CoreKind::kCube)) continue;
      const EncodedInstruction* encoded = PipeInstructionAt(launch_, static_cast<Site>(i));
      if (encoded == nullptr || !sets(encoded->operation)) continue;
      AddSetter(static_cast<Site>(i), "this could have set it, but has not run");
      ++added;
    }
  }

  void AddSetter(Site site, std::string note) {
    if (std::ranges::count(setters_, site, &Location::site) == 0) setters_.push_back({site, std::move(note)});
  }

  const Launch& launch_;
  const std::deque<Core>& cores_;
  std::vector<Location> waiters_;
  std::vector<Location> setters_;
};

}  // namespace

// A core that waits for its own flag is more likely the cause than one that waits for another core.
std::vector<Location> ExplainWaits(const Launch& launch, const std::deque<Core>& cores) {
  Explainer explainer(launch, cores);
  for (const bool across : {false, true}) {
    for (const Core& core : cores) {
      for (const Waiter& waiter : core.issue().Waiters()) {
        if (waiter.cross_core_flag.has_value() == across) explainer.Add(core, waiter);
      }
    }
  }
  return explainer.Mentions();
}

void ThrowIfDeadlocked(const Launch& launch, const std::deque<Core>& cores) {
  const auto stuck = std::ranges::find_if(cores, &Core::running);
  if (stuck == cores.end()) return;
  const int64_t others = std::ranges::count_if(cores, &Core::running) - 1;
  throw KernelFault(FindingKind::kHang,
                    fmt::format("deadlock: no pipe can advance ({}{})", stuck->Label(),
                                others > 0 ? ", and " + Counted(others, "other core") : ""),
                    ExplainWaits(launch, cores));
}

}  // namespace pemsim
