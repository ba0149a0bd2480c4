// An instruction on its way through a pipe, and the computing of its values.
#pragma once

#include <deque>
#include <vector>

#include "cores/sync/flags.h"
#include "isa/instruction.h"
#include "memory/global_memory.h"

namespace pemsim {

struct CoreState;

// An instruction that has been issued. Its footprint has been checked.
// What flags and barriers use comes first, so that they touch little of the host's cache.
struct Job {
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

  Footprint footprint;
  Instruction instruction;  // A flag or barrier has only its operation and operands.
};

// The job that ended last is the next to be used, while it is still in the host's cache.
class JobPool {
 public:
  // The job has no footprint, allocation, barrier or pair. Its other fields are stale.
  Job* Take() {
    if (idle_.empty()) return &jobs_.emplace_back();
    Job* job = idle_.back();
    idle_.pop_back();
    job->footprint.Clear();
    job->allocation = nullptr;
    job->drains_first = false;
    job->paired = InstructionId::kNone;
    return job;
  }
  void Give(Job* job) { idle_.push_back(job); }

 private:
  std::deque<Job> jobs_;
  std::vector<Job*> idle_;
};

// For an instruction whose footprint is checked and not empty. `allocation` is that of its global access, or
// null. Throws KernelFault for a bad address that is data.
void ComputeValues(CoreState& core, const Instruction& instruction, const Allocation* allocation, Site site);

}  // namespace pemsim
