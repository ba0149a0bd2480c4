// An instruction on its way through a pipe, and the computing of its values.
#pragma once

#include "cores/core_state.h"
#include "isa/instruction.h"

namespace pemsim {

// An instruction that has been issued. Its footprint has been checked.
struct Job {
  Instruction instruction;
  Footprint footprint;
  const Allocation* allocation = nullptr;  // The one that its global access lies in.
  Site site = kNoSite;
  InstructionId id = InstructionId::kNone;
  Release issued;
  bool drains_first = false;  // Automatic synchronisation put a barrier before it.
  Sync sync;

  // Set once it has been timed.
  Release start;
  Cycles end;
  InstructionId paired = InstructionId::kNone;  // The set that ended a wait.
};

// The job's footprint must not be empty. Throws KernelFault for a bad address that is data.
void ComputeValues(CoreState& core, const Job& job);

}  // namespace pemsim
