// The profiling hooks. The model reports to probes and knows nothing of what they do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/cost.h"
#include "sim/finding.h"
#include "sim/footprint.h"
#include "sim/launch_result.h"
#include "sim/names.h"
#include "sim/units.h"

namespace pemsim {

// Defined in isa/, for the probes that need more than names and footprints.
struct Instruction;
struct Operation;
enum class NoteKind : uint8_t;
enum class KernelType : uint8_t;
enum class UnitFlag : uint8_t;

// Numbers the pipe instructions of a launch from 1, in the order they were issued.
enum class InstructionId : uint64_t { kNone };

// Within a launch, instructions with the same one of these are equal in all but their sites, and what their
// events refer to lasts until OnLaunchEnd returns. They are small numbers. A global transfer has none.
enum class PreparedId : uint32_t { kNone };

struct CorePlace {
  CoreKind kind;
  int32_t index;  // Among the chip's cores of this kind. It is final once the core has started a block.
  int64_t group;  // Shared by the cores that run a block together.
  int64_t sub_block;
};

struct Division {
  int64_t count = 1;
  std::function<int64_t(uint64_t)> part_of;
};

// What it refers to lasts until OnLaunchEnd returns.
struct LaunchEvent {
  std::string_view symbol;
  int64_t blocks;
  bool auto_sync;
  KernelType type;
  Bytes ub_size;
  Bytes l1_size;
  std::span<const CorePlace> cores;  // The `core` of every other event is an index into these.
  // It fills as the launch runs, and its sites grow. Probes add their own counts to it.
  LaunchResult& result;
  std::function<const Operation*(Site)> operation_at;  // Null for a scalar instruction.
  // For OnProgress: the outermost loop that has gone round since the last call, where the busiest core is.
  std::function<Site()> sample_loop;
  // The start of the allocation that holds a global address. Empty for a table among the kernel's constants.
  std::function<std::optional<Address>(Address)> allocation_of;
  // What a range of an allocation holds now. Null if the launch computes no values.
  std::function<const std::byte*(Address, Bytes)> global_bytes;
  // How L2 is cut into slices, by set, and HBM into channels, by address.
  Division slices;
  Division channels;
  // No instruction releases another later than this after its own end.
  Cycles longest_signal;
};

struct BlockEvent {
  int32_t core;
  int64_t block;
  Cycles time;
  // At the end of a block: when the kernel's function returned, and what the scalar unit last waited for.
  Cycles returned;
  InstructionId released_by = InstructionId::kNone;
};

// The part that an instruction plays in synchronisation. A barrier on the scalar unit is one of all pipes.
struct Sync {
  enum class Kind : uint8_t { kNone, kSetFlag, kWaitFlag, kBarrier, kSetCrossCore, kWaitCrossCore };

  Kind kind = Kind::kNone;
  Pipe other = Pipe::kScalar;  // For a flag within a core, the pipe at its other end.
  uint8_t id = 0;              // Of the flag.
};

// The scalar unit hands an instruction to its pipe, or has finished a flag or barrier of its own. Within a
// core these come in program order, which no timing changes.
struct IssueEvent {
  InstructionId id;
  int32_t core;
  Pipe pipe;
  Site site;
  Cycles time;
  const Instruction& instruction;
  const Footprint& footprint;
  Sync sync;
  // It starts as if behind a barrier: an automatic one, or that of a cross-core flag on all pipes.
  bool drains_first = false;
  UnitFlag unit_flag{};
  InstructionId released_by = InstructionId::kNone;  // What the scalar unit last waited for.
  const Cost* cost = nullptr;                        // Only for what is no flag or barrier.
  PreparedId prepared = PreparedId::kNone;

  bool HasUnitFlag() const { return unit_flag != UnitFlag{}; }
};

// The same instruction once it has been timed. A wait comes after the set that it pairs with.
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
  const Instruction& instruction;
  Sync sync;
  InstructionId paired = InstructionId::kNone;  // For a wait, its set; between cores, the last of them.
  PreparedId prepared = PreparedId::kNone;
};

// Every core of a party has set a cross-core flag, so it rises once on each receiver.
struct CrossCoreEvent {
  std::span<const InstructionId> sets;
  std::span<const int32_t> receivers;
  uint8_t flag;  // As in the Sync of the waits.
  Cycles time;
};

// The scalar unit touches something outside its own registers, stack and statics.
struct ScalarEvent {
  enum class Kind : uint8_t {
    kCached,        // A load or store of UB, or of global memory through the data cache.
    kUncached,      // One past the data cache.
    kAutoSync,      // It has waited for what conflicts with the tensor accessor that follows.
    kFlush,         // The data cache has written back and dropped these addresses.
    kVectorResult,  // It has waited for the vector pipe, and reads the register that the address numbers.
    kClock,         // It reads the system counter.
  };

  Kind kind;
  int32_t core;
  Site site;
  Cycles time;
  const Access& access;
  std::span<std::byte> loaded;  // What a read is about to return. A probe may replace it.
  uint64_t stored = 0;          // What a store is about to write, in its lowest bytes.
};

// A transfer has written global memory.
struct StoreEvent {
  InstructionId id;
  int32_t core;
  Pipe pipe;
};

// A kernel says something of itself, such as where it has put a buffer. See NoteKind in isa/abi.h.
struct NoteEvent {
  NoteKind kind;
  int32_t core;
  Site site;
  Cycles time;
  std::array<uint64_t, 4> operands;
  uint32_t detail = 0;  // A constant that some kinds have.
};

// A pipe waits with no instruction in progress, or the scalar unit stalls.
struct WaitEvent {
  int32_t core;
  Pipe pipe;
  Site site;
  Wait cause;  // Never kNoWork.
  Cycles start;
  Cycles end;
};

struct L2Event {
  int32_t core;
  Site site;
  Cycles time;
  Address address;
  int64_t set;
  bool hit;
  Direction direction = Direction::kRead;
};

// Which hooks a probe wants. The model builds no event that nobody wants.
struct Interests {
  bool blocks = false;
  bool instructions = false;
  bool l2 = false;
  bool issues = false;  // With them, cross-core flags.
  bool scalar = false;
  bool notes = false;
  bool waits = false;
  bool stores = false;
};

// Thrown by OnProgress to end the launch there, with no finding.
struct LaunchInterrupted {};

// A hook may throw KernelFault to stop the launch. Instructions arrive in order within a pipe.
class Probe {
 public:
  Probe() = default;
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  virtual ~Probe() = default;

  virtual Interests interests() const = 0;
  // Not called if the chip cannot run the kernel at all.
  virtual void OnLaunchStart(const LaunchEvent& /*event*/) {}
  virtual void OnBlockStart(const BlockEvent& /*event*/) {}
  virtual void OnBlockEnd(const BlockEvent& /*event*/) {}
  virtual void OnIssue(const IssueEvent& /*event*/) {}
  virtual void OnInstruction(const InstructionEvent& /*event*/) {}
  virtual void OnCrossCore(const CrossCoreEvent& /*event*/) {}
  virtual void OnScalar(const ScalarEvent& /*event*/) {}
  // For a load or store of UB that it has just seen: the part of `range` round it in which more of the kind
  // would tell it nothing, until the core next issues something. It is then spared those, with their
  // kAutoSync, but not a store that has none.
  virtual ByteRange QuietAround(const ScalarEvent& /*event*/, const ByteRange& /*range*/) { return {}; }
  virtual void OnStore(const StoreEvent& /*event*/) {}
  virtual void OnNote(const NoteEvent& /*event*/) {}
  virtual void OnWait(const WaitEvent& /*event*/) {}
  virtual void OnL2Access(const L2Event& /*event*/) {}
  // A burst of them, all from one site. A probe may take this instead, to save a call for each.
  virtual void OnL2Burst(std::span<const L2Event> events) {
    for (const L2Event& event : events) OnL2Access(event);
  }
  // Every few thousand cycles, whatever the probe's interests.
  virtual void OnProgress(Cycles /*now*/) {}
  // Called last, also after a fault. The probe may add findings of its own.
  virtual void OnLaunchEnd(std::vector<Finding>& /*findings*/) {}
};

// The probes of one launch, sorted by interest.
struct Probes {
  std::vector<Probe*> all;
  std::vector<Probe*> blocks;
  std::vector<Probe*> instructions;
  std::vector<Probe*> l2;
  std::vector<Probe*> issues;
  std::vector<Probe*> scalar;
  std::vector<Probe*> notes;
  std::vector<Probe*> waits;
  std::vector<Probe*> stores;

  void Add(Probe& probe) {
    const Interests interests = probe.interests();
    all.push_back(&probe);
    if (interests.blocks) blocks.push_back(&probe);
    if (interests.instructions) instructions.push_back(&probe);
    if (interests.l2) l2.push_back(&probe);
    if (interests.issues) issues.push_back(&probe);
    if (interests.scalar) scalar.push_back(&probe);
    if (interests.notes) notes.push_back(&probe);
    if (interests.waits) waits.push_back(&probe);
    if (interests.stores) stores.push_back(&probe);
  }
};

}  // namespace pemsim
