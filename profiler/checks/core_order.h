// Happens-before on one core. It follows from the order of issue alone, so no timing changes it.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>

#include "profiler/checks/clocks.h"
#include "profiler/checks/flag_counts.h"
#include "sim/probe.h"

namespace pemsim {

// The cross-core flags of a launch, each carrying what its setters had ended.
class CrossCoreOrder {
 public:
  explicit CrossCoreOrder(std::vector<Finding>& findings) : counts_(findings) {}

  void Set(InstructionId id, Message message) { sets_.emplace(id, std::move(message)); }
  void Raise(const CrossCoreEvent& event);
  std::shared_ptr<const ChipClock> Wait(int32_t core, uint8_t flag, Epoch epoch);

 private:
  FlagCounts counts_;
  std::map<InstructionId, Message> sets_;
  std::map<std::pair<int32_t, uint8_t>, std::list<std::shared_ptr<const ChipClock>>> raised_;
};

class CoreOrder {
 public:
  // Called for each instruction with a footprint, after all that happen before it.
  using Visitor = std::function<void(const IssueEvent&, Epoch)>;

  CoreOrder(int32_t core, CrossCoreOrder& across, Visitor visit)
      : core_(core), across_(&across), visit_(std::move(visit)) {}
  // The order as it would be without barriers and other cores. Barriers and cross-core flags go to the
  // visitor, which can put one back with Assume.
  explicit CoreOrder(Visitor visit) : visit_(std::move(visit)) {}

  void Issue(const IssueEvent& event);

  // What has ended before the next instruction of `pipe` starts.
  const PipeClock& Before(Pipe pipe) const { return before_[Index(pipe)]; }
  // The same of other cores. Only the scalar unit waits for those, so it holds for every pipe.
  const ChipClock& others() const { return *others_; }
  // All that has ended once the instructions of `pipe` so far have. Later scalar accesses are not part of it.
  Message Publish(Pipe pipe);

  // The scalar unit's accesses between two of its flags or barriers share an epoch.
  Epoch ScalarEpoch() const { return issued_[Pipe::kScalar] + 1; }

  // `pipe` waits for the instructions of `other` so far, or for those up to `epoch`.
  void Await(Pipe pipe, Pipe other, std::optional<Epoch> epoch = std::nullopt);
  void AwaitAll();
  // What each pipe has been given so far.
  const PipeClock& issued() const { return issued_; }
  // From now on, `pipe` starts nothing before these have ended. That of the scalar unit holds for all.
  void Assume(Pipe pipe, const PipeClock& ended) { before_[Index(pipe)].Join(ended); }
  // Flags do not outlast a block.
  void EndBlock();
  void Learn(const ChipClock& clock);

 private:
  // An instruction behind a wait whose set has not been issued yet.
  struct Held {
    IssueEvent event;
    Instruction instruction;
    Footprint footprint;
    PipeClock scalar;

    Held(const IssueEvent& from, const PipeClock& scalar_clock);
  };

  struct Set {
    Pipe from;
    Pipe to;
    uint8_t id;
    PipeClock ended;
  };

  // False if it is a wait that has no set yet.
  bool Apply(const IssueEvent& event, const PipeClock& scalar);
  void ReleaseHeld();
  PipeClock Ended(Pipe pipe) const;

  int32_t core_ = 0;
  CrossCoreOrder* across_ = nullptr;  // Null if barriers and other cores are left out.
  Visitor visit_;
  PipeClock issued_;
  std::array<PipeClock, kPipeCount> before_;
  std::shared_ptr<ChipClock> others_ = std::make_shared<ChipClock>();  // Messages share it until it changes.
  std::vector<Set> sets_;                                              // Not yet waited for, oldest first.
  std::array<std::list<Held>, kPipeCount> held_;
  size_t held_count_ = 0;
};

}  // namespace pemsim
