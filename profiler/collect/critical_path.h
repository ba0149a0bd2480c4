// The chain of instructions, across pipes and cores, that decided when the launch ended.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profiler/collect/scalar_code.h"
#include "profiler/collect/spill_array.h"
#include "sim/probe.h"

namespace pemsim {

struct PathSegment {
  Cycles start;
  Cycles end;
  int32_t core = 0;
  Pipe pipe = Pipe::kScalar;
};

// Logs what released each instruction, and walks the log backwards once the launch has ended.
class CriticalPath : public Probe {
 public:
  Interests interests() const override {
    return {.blocks = true, .instructions = true, .issues = true, .waits = true};
  }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override;
  void OnIssue(const IssueEvent& event) override;
  void OnInstruction(const InstructionEvent& event) override;
  void OnWait(const WaitEvent& event) override;

  // By Site: whether it issued anything.
  const std::vector<bool>& issuing() const { return issuing_; }

  // Adds `critical_cycles` to the result's sites, and if asked, lists the path in order of time. Does nothing
  // if the log was too long to keep.
  void Trace(LaunchResult& result, const ScalarCode& code, std::vector<PathSegment>* segments);

 private:
  // An instruction, or the end of a block. Other steps are named by how far back they lie, or 0.
  struct Step {
    Cycles resumed;  // When the scalar unit last went on after waiting for a pipe, or began the block.
    Cycles issued;
    Cycles start;
    Cycles end;
    int32_t resumed_by;
    int32_t previous;  // In the block's program order.
    int32_t released_by;
    Site site;
    int16_t core;
    Pipe pipe;
  };

  struct Node {
    int64_t id;
    Step step;
  };

  struct CoreLog {
    CorePlace place;
    Cycles resumed;
    bool has_waited = false;
    bool running = false;
    int64_t latest = 0;
    std::vector<Node> block_ends;
  };

  struct Walk;

  Step ScalarStep(int32_t core, int64_t id, Cycles time, InstructionId released_by, Site site) const;
  Node Back(const Node& from, int32_t distance);
  std::optional<Node> Last(const LaunchResult& result);
  std::optional<Node> BlockBefore(int32_t core, Cycles time) const;
  std::optional<Node> FollowScalar(const Node& node, Walk& walk);

  SpillArray<Step> steps_;
  std::vector<CoreLog> cores_;
  std::vector<bool> issuing_;
  int64_t count_ = 0;
  int64_t latest_to_end_ = 0;
  Cycles latest_end_;
};

}  // namespace pemsim
