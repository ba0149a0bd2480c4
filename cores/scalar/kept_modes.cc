#include "cores/scalar/kept_modes.h"

#include <fmt/core.h>

#include "cores/dispatch/launch.h"
#include "isa/atomics.h"
#include "isa/rules.h"
#include "isa/saturation.h"
#include "isa/vector_layout.h"

namespace pemsim {
namespace {

bool AddsToMemory(const Instruction& instruction, const Footprint& footprint, Control /*mode*/) {
  return !footprint.empty() && IsAtomic(instruction, *std::prev(footprint.end()));
}

bool WalksOtherLanes(const Instruction& instruction, const Footprint& /*footprint*/, Control mode) {
  const auto lay_out = instruction.info->semantics.layout;
  if (lay_out == nullptr) return false;
  Instruction by_default = instruction;
  by_default.control[mode] = ControlState()[mode];
  // With the default of one register beside a count in the other, there may be no layout at all.
  if (mode != Control::kMaskCounts && instruction.control[Control::kMaskCounts] != 0)
    return mode == Control::kMaskLow;
  const VectorLayout found = lay_out(instruction);
  const VectorLayout expected = lay_out(by_default);
  return found.repeats != expected.repeats || found.mask != expected.mask ||
         found.last_mask != expected.last_mask;
}

bool CanSaturate(const Instruction& instruction, const Footprint& footprint, Control /*mode*/) {
  return !footprint.empty() && Saturates(instruction);
}

bool CanWrap(const Instruction& instruction, const Footprint& footprint, Control /*mode*/) {
  return !footprint.empty() && instruction.info->opcode == Opcode::kVconv && IsInteger(instruction.dst_type);
}

struct Mode {
  Control control;
  std::string_view name;
  Rule rule;
  bool (*matters)(const Instruction&, const Footprint&, Control);
};

constexpr std::array kModes = {
    Mode{Control::kAtomicOperation, "an atomic mode", Rule::kInheritedMode, AddsToMemory},
    Mode{Control::kMaskCounts, "the mask's counter mode", Rule::kInheritedMode, WalksOtherLanes},
    Mode{Control::kMaskLow, "a mask", Rule::kInheritedMode, WalksOtherLanes},
    Mode{Control::kMaskHigh, "a mask", Rule::kInheritedMode, WalksOtherLanes},
    Mode{Control::kSaturates, "saturation", Rule::kInheritedSaturation, CanSaturate},
    Mode{Control::kCastWraps, "the wrapping of casts", Rule::kInheritedSaturation, CanWrap},
};

}  // namespace

ControlState KeptModes::StartBlock() {
  ControlState control;
  inherited_ = 0;
  set_at_.fill(kNoSite);
  for (const Mode& mode : kModes) {
    if (kept_[mode.control] != control[mode.control]) inherited_ |= 1U << Index(mode.control);
    control[mode.control] = kept_[mode.control];
  }
  control[Control::kAtomicType] = kept_[Control::kAtomicType];
  return control;
}

void KeptModes::EndBlock(const ControlState& control, const Launch& launch) {
  kept_ = control;
  for (const Mode& mode : kModes) {
    const Site site = SetAt(mode.control);
    if (site == kNoSite || control[mode.control] == ControlState()[mode.control]) continue;
    const std::string what = fmt::format("{} is set here, and still in force when a block of {} ends",
                                         mode.name, DisplayName(launch.request.kernel->symbol));
    auto& left_on = left_on_[Index(mode.control)] =
        std::make_shared<DeferredFinding>(FindingOf(Rule::kModeLeftOn, site, what));
    left_on->Detach(launch.result, launch.request.module_name);
  }
}

void KeptModes::CheckInherited(const Instruction& instruction, const Footprint& footprint, Site site,
                               Launch& launch) {
  for (const Mode& mode : kModes) {
    const uint32_t bit = 1U << Index(mode.control);
    if ((inherited_ & bit) == 0 || !mode.matters(instruction, footprint, mode.control)) continue;
    inherited_ &= ~bit;
    const auto describe = [&] {
      return fmt::format("{} runs under {} that an earlier block left on its core", instruction.info->name,
                         mode.name);
    };
    if (Break(launch.result.findings, mode.rule, site, describe) != nullptr)
      launch.result.recalled.push_back(left_on_[Index(mode.control)]);
    return;
  }
}

}  // namespace pemsim
