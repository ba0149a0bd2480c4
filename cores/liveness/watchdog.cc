#include "cores/liveness/watchdog.h"

#include <fmt/core.h>

#include <algorithm>

#include "cores/liveness/code_map.h"
#include "cores/liveness/deadlock.h"
#include "cores/liveness/livelock.h"
#include "support/text.h"

namespace pemsim {
namespace {

// Each later look comes at twice the time, so a long launch pays next to nothing for them.
constexpr Cycles kFirstLook(20'000);
// A look that writes do not cut short is left until the launch is long enough not to notice it.
constexpr Cycles kFirstLongLook(500'000);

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
  std::vector<Location> locations = {{read.site}};
  for (const Core& other : cores) {
    const std::optional<CoreState::Read> polled = other.running() ? Polled(other, since) : std::nullopt;
    if (polled && std::ranges::count(locations, polled->site, &Location::site) == 0)
      locations.push_back({polled->site, fmt::format("{} polls {}", other.Label(), Text(*polled))});
  }
  for (Location& waiter : ExplainWaits(launch, cores)) locations.push_back(std::move(waiter));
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
      std::move(locations));
}

[[noreturn]] void ThrowOutOfBudget(const std::string& why, const Core& core, const Coverage& coverage,
                                   Cycles since) {
  std::vector<Location> locations = {{coverage.LoopAround(core.site())}};
  if (const std::optional<CoreState::Read> read = Polled(core, since))
    locations.push_back({read->site, "the loop reads " + Text(*read)});
  throw KernelFault(FindingKind::kBudget, fmt::format("{} ({})", why, core.Label()), std::move(locations));
}

[[noreturn]] void ThrowEndlessLoop(const Core& core, const Coverage& coverage, Cycles since) {
  ThrowOutOfBudget("this loop keeps coming back to the same state, so no budget would see it end", core,
                   coverage, since);
}

}  // namespace

const Core& BusiestCore(const std::deque<Core>& cores) {
  return *std::ranges::max_element(
      cores, {}, [](const Core& core) { return core.running() ? core.scalar_time() : Cycles(-1); });
}

Watchdog::Watchdog(Launch& launch, const std::deque<Core>& cores, std::function<bool()> others_may_act)
    : launch_(launch), cores_(cores), others_may_act_(std::move(others_may_act)) {
  watch_.handle().resume();
}

void Watchdog::Look() {
  alarm_.Ring();
  if (watch_.handle().done()) watch_.await_resume();
}

Lookout Watchdog::CheckForLivelock() {
  const Cycles since = launch_.events.now();
  const Coverage coverage(launch_);
  if (!co_await IsInLivelock(launch_, cores_, alarm_)) co_return false;
  livelocked_at_ = launch_.side_effects;
  if (others_may_act_()) co_return true;
  // A loop that keeps writing is at work, even if it reads too.
  const bool only_waits = launch_.last_gm_write < since;
  for (const Core& core : cores_) {
    const std::optional<CoreState::Read> read = core.running() ? Polled(core, since) : std::nullopt;
    if (only_waits && read && core.scalar_time() > since) ThrowVainPoll(launch_, cores_, core, *read, since);
  }
  ThrowEndlessLoop(BusiestCore(cores_), coverage, since);
}

// Each look takes another of the cores that are at work.
Lookout Watchdog::CheckForBlindLoop(size_t look) {
  std::vector<const Core*> working;
  for (const Core& core : cores_) {
    if (core.running() && core.HasEvent()) working.push_back(&core);
  }
  if (working.empty()) co_return false;
  const Core& core = *working[look % working.size()];
  const Cycles since = launch_.events.now();
  const Coverage coverage(launch_);
  if (co_await LoopsBlindly(launch_, core, alarm_)) ThrowEndlessLoop(core, coverage, since);
  co_return false;
}

Lookout Watchdog::Watch() {
  const Cycles half(launch_.budget.count() / 2);
  size_t long_looks = 0;
  for (Cycles look = kFirstLook; look < half; look = std::max(launch_.events.now(), kFirstLook) + look) {
    co_await alarm_.At(look);
    co_await CheckForLivelock();
    if (look >= kFirstLongLook) co_await CheckForBlindLoop(long_looks++);
  }
  co_await alarm_.At(half);
  // A loop that still goes round in the second half is the one to name.
  const Coverage coverage(launch_);
  co_await alarm_.At(launch_.budget);
  if (std::ranges::none_of(cores_, &Core::running)) co_return false;
  ThrowOutOfBudget(
      fmt::format("the launch is still running after {} cycles, {}", Grouped(launch_.budget.count()),
                  launch_.request.max_cycles ? "the limit that --max-cycles set"
                                             : "the default limit; --max-cycles raises it"),
      BusiestCore(cores_), coverage, half);
}

}  // namespace pemsim
