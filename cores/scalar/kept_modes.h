// The modes that a core keeps from one block, and one kernel, to the next: its mask, atomic writes and
// saturation.
#pragma once

#include <array>
#include <memory>

#include "isa/instruction.h"
#include "sim/launch_result.h"

namespace pemsim {

struct Launch;

// It reports when an instruction depends on a mode that an earlier block left on.
class KeptModes {
 public:
  ControlState StartBlock();
  void EndBlock(const ControlState& control, const Launch& launch);

  void OnSet(Control control, Site site) {
    set_at_[Index(control)] = site;
    inherited_ &= ~(1U << Index(control));
  }
  // kNoSite unless this block has set it.
  Site SetAt(Control control) const { return set_at_[Index(control)]; }

  void OnUse(const Instruction& instruction, const Footprint& footprint, Site site, Launch& launch) {
    if (inherited_ != 0) [[unlikely]]
      CheckInherited(instruction, footprint, site, launch);
  }

 private:
  void CheckInherited(const Instruction& instruction, const Footprint& footprint, Site site, Launch& launch);

  ControlState kept_;
  uint32_t inherited_ =
      0;  // A bit for each Control that is not at its default, and that this block has not set.
  std::array<Site, Index(Control::kCount)> set_at_{};
  // Of each mode that is not at its default, the finding on the line that left it so.
  std::array<std::shared_ptr<DeferredFinding>, Index(Control::kCount)> left_on_;
};

}  // namespace pemsim
