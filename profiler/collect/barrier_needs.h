// Finds the barriers that could be deleted.
//
// It follows each core in program order as if no barrier were there, with vector clocks for the flags. When
// two accesses conflict and only a barrier orders them, that barrier is needed and takes effect from then on.
// So all the others can go together. In any doubt, a barrier is needed.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/probe.h"

namespace pemsim {

class BarrierNeeds : public Probe {
 public:
  Interests interests() const override { return {.blocks = true, .issues = true, .scalar = true}; }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnIssue(const IssueEvent& event) override;
  void OnScalar(const ScalarEvent& event) override;

  // Counts every execution of each barrier that was never needed.
  void AddTallies(std::vector<Counters>& sites) const;

 private:
  // For each pipe, its latest instruction that is known to have ended.
  using Clock = std::array<InstructionId, kPipeCount>;

  struct Touch {
    InstructionId id;
    Address begin;
    Address end;
    Space space;
    bool writes;
  };

  // The latest touches of a pipe, and one that stands for all older ones in each space and direction.
  struct History {
    static constexpr size_t kKept = 64;
    std::vector<Touch> recent;  // A ring, which grows as it is first filled.
    size_t count = 0;
    std::array<std::array<Touch, 2>, kSpaceCount> older{};

    void Add(const Touch& touch);
    // Whether an instruction after `known` and before `barrier` conflicts with `touch`.
    bool Conflicts(const Touch& touch, InstructionId known, InstructionId barrier) const;
  };

  struct Barrier {
    InstructionId id = InstructionId::kNone;
    Site site = kNoSite;
  };

  struct CoreOrder {
    std::array<Clock, kPipeCount> clocks{};
    Clock latest{};
    std::array<History, kPipeCount> histories;
    std::array<Barrier, kPipeCount> pending;       // That of the scalar unit is of all pipes.
    std::vector<std::pair<int32_t, Clock>> flags;  // Sets that nothing has waited for, oldest first.
    bool stored = false;  // The scalar unit has, since the last barrier of all pipes.
  };

  struct Verdict {
    int64_t count = 0;
    bool needed = false;
  };

  void Need(CoreOrder& core, Pipe scope);
  void Check(CoreOrder& core, Pipe pipe, const Touch& touch);
  void Order(CoreOrder& core, const IssueEvent& event);

  bool auto_sync_ = true;
  std::vector<CoreOrder> cores_;
  std::map<Site, Verdict> verdicts_;
};

}  // namespace pemsim
