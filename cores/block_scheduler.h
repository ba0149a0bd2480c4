// Hands the blocks of a launch to groups of cores, in waves.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "cores/core.h"

namespace pemsim {

class BlockScheduler {
 public:
  using MemoryOfCore = std::function<CoreMemory&(CoreKind, int32_t index)>;

  // Sets up the cores that the launch needs, and gives each its first block.
  // Throws KernelFault if the chip cannot form a group of the kernel's type.
  BlockScheduler(Launch& launch, const MemoryOfCore& memory_of);

  std::deque<Core>& cores() { return cores_; }

 private:
  struct Held {
    int64_t block;
    Cycles arrives;
  };

  // The cores that run one block together.
  struct Group {
    std::vector<Core*> cores;
    size_t running = 0;
    std::deque<Held> held;  // The running block first.
  };

  void AddGroup(int64_t ai_core, int64_t place, const MemoryOfCore& memory_of);
  void Give(Group& group, Cycles arrives);
  void StartNext(Group& group) const;
  void OnCoreDone(Group& group);

  Launch& launch_;
  std::deque<Core> cores_;
  std::deque<Group> groups_;
  int64_t next_block_ = 0;
};

}  // namespace pemsim
