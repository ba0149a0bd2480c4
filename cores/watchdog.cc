#include "cores/watchdog.h"

#include <fmt/core.h>

#include <algorithm>

#include "cores/code_map.h"
#include "cores/deadlock.h"
#include "cores/standstill.h"
#include "sim/text.h"

namespace pemsim {
namespace {

// Shared among the cores in use, since the host's time follows their sum.
constexpr Cycles kDefaultBudget(4'000'000'000);
// Each later look comes at twice the time, so a long launch pays next to nothing for them.
constexpr Cycles kFirstLook(20'000);
// A look that writes do not cut short is left until the launch is long enough not to notice it.
constexpr Cycles kFirstLongLook(500'000);

// As EventQueue::RunUntil, and tells the probes how far it has got.
bool RunUntil(Launch& launch, Cycles limit) {
  constexpr Cycles kStep(8192);
  for (Cycles until = launch.events.now() + kStep; until < limit; until += kStep) {
    if (launch.events.RunUntil(until)) return true;
    for (Probe* probe : launch.probes.all) probe->OnProgress(until);
  }
  return launch.events.RunUntil(limit);
}

// What the scalar unit has been reading since `since`: itself, or through a copy into UB.
std::optional<CoreState::Read> Polled(const Core& core, Cycles since) {
  const CoreState& state = core.state();
  if (state.last_scalar_read.time < since) return std::nullopt;
  const bool copied = state.last_scalar_read.space == Space::kUb && state.last_load.time >= since;
  return CoreState::Read{copied ? Space::kGm : state.last_scalar_read.space,
                         (copied ? state.last_load : state.last_scalar_read).address,
                         state.last_scalar_read.site};
}

std::string Text(const CoreState::Read& read) {
  return fmt::format("{} at {:#x}", Name(read.space), read.address.value());
}

[[noreturn]] void ThrowVainPoll(const Launch& launch, const std::deque<Core>& cores, const Core& core,
                                const CoreState::Read& read, Cycles since) {
  std::vector<Mention> mentions = {{read.site}};
  for (const Core& other : cores) {
    const std::optional<CoreState::Read> polled = other.running() ? Polled(other, since) : std::nullopt;
    if (polled && std::ranges::count(mentions, polled->site, &Mention::site) == 0)
      mentions.push_back({polled->site, fmt::format("{} polls {}", other.Label(), Text(*polled))});
  }
  for (Mention& waiter : ExplainWaits(launch, cores)) mentions.push_back(std::move(waiter));
  const int64_t others = std::ranges::count_if(cores, &Core::running) - 1;
  throw KernelFault(
      FindingKind::kHang,
      fmt::format("this loop polls {}, {} ({}; {})", Text(read),
                  read.space == Space::kGm && core.memory().HoldsStale(read.address)
                      ? "which has changed, but it reads a stale line of its data cache. Call "
                        "DataCacheCleanAndInvalid in the loop"
                      : "which nothing is left to change",
                  core.Label(),
                  others == 0 ? "no other core is running" : Counted(others, "other core") + " stuck too"),
      std::move(mentions));
}

[[noreturn]] void ThrowOutOfBudget(const std::string& why, const Core& core, const Coverage& coverage,
                                   Cycles since) {
  std::vector<Mention> mentions = {{coverage.LoopAround(core.site())}};
  if (const std::optional<CoreState::Read> read = Polled(core, since))
    mentions.push_back({read->site, "the loop reads " + Text(*read)});
  throw KernelFault(FindingKind::kBudget, fmt::format("{} ({})", why, core.Label()), std::move(mentions));
}

[[noreturn]] void ThrowEndlessLoop(const Core& core, const Coverage& coverage, Cycles since) {
  ThrowOutOfBudget("this loop keeps coming back to the same state, so no budget would see it end", core,
                   coverage, since);
}

void ThrowIfStandingStill(Launch& launch, const std::deque<Core>& cores) {
  const Cycles since = launch.events.now();
  const Coverage coverage(launch);
  if (!StandsStill(launch, cores)) return;
  // A loop that keeps writing is at work, even if it reads too.
  const bool only_waits = launch.last_gm_write < since;
  for (const Core& core : cores) {
    const std::optional<CoreState::Read> read = core.running() ? Polled(core, since) : std::nullopt;
    if (only_waits && read && core.scalar_time() > since) ThrowVainPoll(launch, cores, core, *read, since);
  }
  ThrowEndlessLoop(BusiestCore(cores), coverage, since);
}

// Each look takes another of the cores that are at work.
void ThrowIfLoopingBlindly(Launch& launch, const std::deque<Core>& cores, size_t turn) {
  std::vector<const Core*> working;
  for (const Core& core : cores) {
    if (core.running() && core.HasEvent()) working.push_back(&core);
  }
  if (working.empty()) return;
  const Core& core = *working[turn % working.size()];
  const Cycles since = launch.events.now();
  const Coverage coverage(launch);
  if (LoopsBlindly(launch, core)) ThrowEndlessLoop(core, coverage, since);
}

}  // namespace

const Core& BusiestCore(const std::deque<Core>& cores) {
  return *std::ranges::max_element(
      cores, {}, [](const Core& core) { return core.running() ? core.scalar_time() : Cycles(-1); });
}

void RunToEnd(Launch& launch, const std::deque<Core>& cores) {
  launch.budget =
      std::min(launch.request.max_cycles.value_or(Cycles(kDefaultBudget.count() / std::ssize(cores))),
               Cycles(kNever.count() / 2));
  const Cycles half(launch.budget.count() / 2);
  bool ended = false;
  size_t turn = 0;
  for (Cycles look = kFirstLook; look < half && !ended; look = launch.events.now() + look) {
    ended = RunUntil(launch, look);
    if (ended) break;
    ThrowIfStandingStill(launch, cores);
    if (look >= kFirstLongLook) ThrowIfLoopingBlindly(launch, cores, turn++);
  }
  if (!ended && !RunUntil(launch, half)) {
    // A loop that still goes round in the second half is the one to name.
    const Coverage coverage(launch);
    if (!RunUntil(launch, launch.budget) && std::ranges::any_of(cores, &Core::running)) {
      ThrowOutOfBudget(
          fmt::format("the launch is still running after {} cycles, {}", Grouped(launch.budget.count()),
                      launch.request.max_cycles ? "the limit that --max-cycles set"
                                                : "the default limit; --max-cycles raises it"),
          BusiestCore(cores), coverage, half);
    }
  }
  ThrowIfDeadlocked(launch, cores);
}

}  // namespace pemsim
