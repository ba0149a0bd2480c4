#include "cores/standstill.h"

#include <algorithm>
#include <bitset>

#include "cores/code_map.h"

namespace pemsim {
namespace {

// Lets the last write reach whoever polls for it.
constexpr Cycles kSettling(8192);
// A prime, so that the looks do not keep step with a loop.
constexpr Cycles kStep(127);
constexpr Cycles kPatience(100'000);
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

// Waits for one core to come back to the state that it is in.
struct Vigil {
  const Core* core;
  Site site = core->site();
  Registers registers = core->registers();
  Cycles busy = core->ScalarBusy();  // A core that only stalls has not gone round.
  size_t memory = 0;
  int mismatches = 0;
  bool returned = false;
};

class Watch {
 public:
  explicit Watch(Launch& launch) : launch_(launch) {}

  // False once the launch has shown that it is alive, or has ended.
  bool RunFor(Cycles length) {
    time_ += length;
    return time_ <= launch_.budget && !launch_.events.RunUntil(time_) &&
           launch_.side_effects == side_effects_;
  }

  // Memory is compared only on request, since reading all of it is slow.
  bool AllReturn(const std::vector<const Core*>& cores, bool compares_memory) {
    const Coverage coverage(launch_);
    std::vector<Vigil> vigils;
    vigils.reserve(cores.size());
    for (const Core* core : cores)
      vigils.push_back({.core = core, .memory = compares_memory ? core->Digest() : 0});
    for (const Cycles end = time_ + kPatience; time_ < end && RunFor(kStep);) {
      for (Vigil& vigil : vigils) {
        if (vigil.returned || vigil.core->site() != vigil.site ||
            vigil.core->ScalarBusy() <= vigil.busy + kLeastLap)
          continue;
        vigil.busy = vigil.core->ScalarBusy();
        vigil.returned =
            HasReturned(vigil, coverage) && (!compares_memory || vigil.core->Digest() == vigil.memory);
        if (!vigil.returned && ++vigil.mismatches == kMostMismatches) return false;
      }
      if (std::ranges::all_of(vigils, &Vigil::returned)) return true;
    }
    return false;
  }

 private:
  bool HasReturned(const Vigil& vigil, const Coverage& coverage) const {
    RegisterSet differing;
    for (size_t i = 0; i < kSinkRegister; ++i)
      differing[i] = vigil.core->registers()[i] != vigil.registers[i];
    return differing.none() || SteersNothing(launch_, coverage.Ran(), differing);
  }

  Launch& launch_;
  Cycles time_ = launch_.events.now();
  uint64_t side_effects_ = launch_.side_effects;
};

}  // namespace

bool StandsStill(Launch& launch, const std::deque<Core>& cores) {
  Watch watch(launch);
  const InstructionId last_issued{launch.instructions_issued};
  if (!watch.RunFor(kSettling)) return false;
  const auto still_works = [&](const Core& core) { return core.issue().IsWorkingOn(last_issued); };
  if (std::ranges::any_of(cores, still_works) || !watch.RunFor(kSettling)) return false;
  std::vector<const Core*> awake;
  std::vector<const Core*> asleep;
  for (const Core& core : cores) (core.HasEvent() ? awake : asleep).push_back(&core);
  return !awake.empty() && watch.AllReturn({awake.front()}, false) && watch.AllReturn(awake, true) &&
         watch.AllReturn(awake, true) && std::ranges::none_of(asleep, &Core::HasEvent);
}

}  // namespace pemsim
