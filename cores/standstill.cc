#include "cores/standstill.h"

#include <algorithm>
#include <bitset>
#include <tuple>

#include "cores/code_map.h"

namespace pemsim {
namespace {

// Lets the last write reach whoever polls for it.
constexpr Cycles kSettling(8192);
// A prime, so that the looks do not keep step with a loop.
constexpr Cycles kStep(127);
constexpr Cycles kLeastPatience(100'000);
constexpr Cycles kBetweenReports(8192);
constexpr Cycles kLeastLap(16);
constexpr int kMostMismatches = 12;

using RegisterSet = std::bitset<kRegisterCount>;

// Whether the instructions that ran use these registers, and all that they flow into, only to compute.
bool SteersNothing(const Launch& launch, const std::vector<Site>& ran, RegisterSet differing) {
  for (RegisterSet before; before != differing;) {
    before = differing;
    for (const Site site : ran) {
      if (const EncodedInstruction* encoded = PipeInstructionAt(launch, site)) {
        if (std::ranges::any_of(encoded->registers, [&](uint8_t reg) { return differing[reg]; }))
          return false;
        continue;
      }
      const ScalarOp& op = OpAt(launch, site);
      if (!differing[op.rs1] && !differing[op.rs2] && !differing[op.rs3]) continue;
      if (AllScalarInstructions()[Index(op.opcode)].kind != ScalarKind::kCompute) return false;
      differing.set(op.rd);
    }
  }
  return true;
}

// The memory that must be as it was for a core to have returned. Reading UB is slow.
enum class Compared : uint8_t { kNone, kPrivate, kPrivateAndUb };

size_t DigestOf(const Core& core, Compared compared) {
  if (compared == Compared::kNone) return 0;
  return compared == Compared::kPrivate ? core.PrivateDigest() : core.Digest();
}

// Waits for one core to come back to the state that it is in.
struct Vigil {
  const Core* core;
  size_t memory = 0;
  Site site = core->site();
  Registers registers = core->registers();
  Cycles busy = core->ScalarBusy();  // A core that only stalls has not gone round.
  int register_analyses = 0;
  int memory_mismatches = 0;
  bool returned = false;
};

// Runs a launch on in small steps, for as long as `is_quiet` holds.
class Watch {
 public:
  Watch(Launch& launch, std::function<bool()> is_quiet) : launch_(launch), is_quiet_(std::move(is_quiet)) {}

  // False once the launch has shown that it is alive, or has ended.
  bool RunFor(Cycles length) {
    for (const Cycles end = time_ + length; time_ < end;) {
      time_ += kStep;
      if (time_ > launch_.budget || launch_.events.RunUntil(time_) || !is_quiet_()) return false;
      if (time_ < reported_ + kBetweenReports) continue;
      reported_ = time_;
      for (Probe* probe : launch_.probes.all) probe->OnProgress(time_);
    }
    return true;
  }

  // The longer the launch has run, the longer the laps that it waits for.
  bool AllReturn(const std::vector<const Core*>& cores, Compared compared) {
    const Coverage coverage(launch_);
    std::vector<Vigil> vigils;
    vigils.reserve(cores.size());
    for (const Core* core : cores) vigils.push_back({core, DigestOf(*core, compared)});
    const Cycles end = time_ + std::max(kLeastPatience, Cycles(time_.count() / 8));
    while (time_ < end && RunFor(kStep)) {
      for (Vigil& vigil : vigils) {
        if (vigil.returned || !HasSameRegisters(vigil, coverage)) continue;
        vigil.returned = DigestOf(*vigil.core, compared) == vigil.memory;
        if (!vigil.returned && ++vigil.memory_mismatches == kMostMismatches) return false;
      }
      if (std::ranges::all_of(vigils, &Vigil::returned)) return true;
    }
    return false;
  }

 private:
  bool HasSameRegisters(Vigil& vigil, const Coverage& coverage) const {
    const Core& core = *vigil.core;
    if (core.site() != vigil.site || core.ScalarBusy() <= vigil.busy + kLeastLap) return false;
    vigil.busy = core.ScalarBusy();
    RegisterSet differing;
    for (size_t i = 0; i < kSinkRegister; ++i) differing[i] = core.registers()[i] != vigil.registers[i];
    if (differing.none()) return true;
    // The analysis is dear, and an inner loop would ask for it on every turn.
    return vigil.register_analyses++ < kMostMismatches && SteersNothing(launch_, coverage.Ran(), differing);
  }

  Launch& launch_;
  std::function<bool()> is_quiet_;
  Cycles time_ = launch_.events.now();
  Cycles reported_ = time_;
};

bool AllStandStill(Launch& launch, const std::deque<Core>& cores) {
  Watch watch(launch, [&launch, before = launch.side_effects] { return launch.side_effects == before; });
  const InstructionId last_issued{launch.instructions_issued};
  if (!watch.RunFor(kSettling)) return false;
  const auto still_works = [&](const Core& core) { return core.issue().IsWorkingOn(last_issued); };
  if (std::ranges::any_of(cores, still_works) || !watch.RunFor(kSettling)) return false;
  std::vector<const Core*> awake;
  std::vector<const Core*> asleep;
  for (const Core& core : cores) (core.HasEvent() ? awake : asleep).push_back(&core);
  // One core's registers rule most launches out cheaply.
  if (awake.empty() || !watch.AllReturn({awake.front()}, Compared::kNone)) return false;
  // The second round shows that no core was moved on by what another did late in the first.
  for (int round = 0; round < 2; ++round) {
    if (!watch.AllReturn(awake, Compared::kPrivateAndUb)) return false;
  }
  return std::ranges::none_of(asleep, &Core::HasEvent);
}

}  // namespace

bool StandsStill(Launch& launch, const std::deque<Core>& cores) {
  launch.compares_writes = launch.skipped == nullptr && !launch.request.replays;
  const bool stands_still = AllStandStill(launch, cores);
  launch.compares_writes = false;
  return stands_still;
}

bool LoopsBlindly(Launch& launch, const Core& core) {
  const CoreState& state = core.state();
  const auto progress = [&] {
    return std::tuple(state.last_scalar_read.time, state.last_register_read, state.counters.blocks,
                      core.running());
  };
  Watch watch(launch, [&, before = progress()] { return progress() == before; });
  return core.running() && watch.AllReturn({&core}, Compared::kPrivate);
}

}  // namespace pemsim
