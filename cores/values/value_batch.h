// Computes the values of instructions in batches, a core at a time. That keeps a core's buffers in the host's
// cache, and lets other threads compute one batch while the next is being timed.
#pragma once

#include <memory>
#include <vector>

#include "cores/pipes/queue_entry.h"
#include "cores/values/claims.h"

namespace pemsim {

class BackgroundWork;
class Helpers;

// The results are those of computing each instruction as it is added, since no two cores in a batch conflict
// in global memory, and a batch begins when the one before has ended. Whoever else looks at memory must flush
// first. Batches do not depend on the number of threads.
class ValueBatch {
 public:
  explicit ValueBatch(Helpers& helpers);
  ~ValueBatch();

  // For an entry that has ended. Throws KernelFault for a bad address that is data.
  void Add(CoreState& core, const QueueEntry& entry);

  // Brings a core's own buffers and vector registers up to date.
  void FlushCore(int32_t core) {
    if (core < std::ssize(open_.queues) && !open_.queues[core].pending.empty()) return ComputeOpen(core);
    AwaitCore(core);
  }
  // Afterwards no other thread is at work on that core.
  void AwaitCore(int32_t core) {
    if (background_) AwaitClosed(core);
  }
  // Makes it safe to carry out `access`, which lies in `allocation`, at once.
  void FlushFor(const Allocation& allocation, const Access& access);
  void FlushAll();

 private:
  struct Pending {
    const Instruction* kept;  // If it is null, the next of its queue's copies.
    const Allocation* allocation;
    Site site;
    int64_t block;
  };
  struct Queue {
    CoreState* core = nullptr;
    std::vector<Pending> pending;
    std::vector<Instruction> copies;
  };
  struct Batch {
    std::vector<Queue> queues;  // By CoreMemory::number.
    Claims claims;
    size_t entries = 0;
    Bytes touched;
  };

  static void Compute(CoreState& core, const Instruction& instruction, const Allocation* allocation,
                      Site site, int64_t block);
  static void Compute(Queue& queue);
  void ComputeOpen(int32_t core);
  void AwaitClosed(int32_t core);
  void Close();
  void FinishClosed();

  Helpers& helpers_;
  Batch open_;
  Batch closed_;  // The one before. It has no entries once all has been flushed.
  std::unique_ptr<BackgroundWork> background_;  // Null unless other threads have been given `closed_`.
};

}  // namespace pemsim
