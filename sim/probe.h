// The profiling hooks. The model reports to probes and knows nothing of what they do.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/finding.h"
#include "sim/footprint.h"
#include "sim/names.h"
#include "sim/units.h"

namespace pemsim {

// Numbers the pipe instructions of a launch from 1, in the order they were issued.
enum class InstructionId : uint64_t { kNone };

struct BlockEvent {
  int32_t core;  // Index into the launch's cores.
  int64_t block;
  Cycles time;
};

// An instruction that went through a pipe's queue, or a flag or barrier on the scalar unit.
struct InstructionEvent {
  InstructionId id;
  // The instruction whose end let this one start; kNone if it only waited for the block to begin.
  InstructionId released_by;
  int32_t core;
  Pipe pipe;
  Site site;
  std::string_view name;
  Cycles issued;
  Cycles start;
  Cycles end;
  const Footprint& footprint;
};

struct L2Event {
  int32_t core;
  Site site;
  Cycles time;
  Address address;
  int64_t set;
  bool hit;
};

// Which hooks a probe wants. The model builds no event that nobody wants.
struct Interests {
  bool blocks = false;
  bool instructions = false;
  bool l2 = false;
};

// A hook may throw KernelFault to stop the launch. Instructions arrive in order within a pipe.
class Probe {
 public:
  Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  virtual ~Probe() = default;

  virtual Interests interests() const = 0;
  virtual void OnBlockStart(const BlockEvent& /*event*/) {}
  virtual void OnBlockEnd(const BlockEvent& /*event*/) {}
  virtual void OnInstruction(const InstructionEvent& /*event*/) {}
  virtual void OnL2Access(const L2Event& /*event*/) {}
  // Called last, also after a fault. The probe may add findings of its own.
  virtual void OnLaunchEnd(std::vector<Finding>& /*findings*/) {}
};

// The probes of one launch, sorted by interest.
struct Probes {
  std::vector<Probe*> all;
  std::vector<Probe*> blocks;
  std::vector<Probe*> instructions;
  std::vector<Probe*> l2;

  void Add(Probe& probe) {
    const Interests interests = probe.interests();
    all.push_back(&probe);
    if (interests.blocks) blocks.push_back(&probe);
    if (interests.instructions) instructions.push_back(&probe);
    if (interests.l2) l2.push_back(&probe);
  }
};

}  // namespace pemsim
