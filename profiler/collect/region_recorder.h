// Follows the regions that a kernel names, and adds them up as a tree.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "profiler/collect/profile.h"
#include "sim/probe.h"

namespace pemsim {

class RegionRecorder : public Probe {
 public:
  explicit RegionRecorder(bool has_timeline) : has_timeline_(has_timeline) {}

  Interests interests() const override {
    return {.blocks = true, .instructions = true, .issues = true, .notes = true};
  }
  void OnLaunchStart(const LaunchEvent& event) override { cores_.resize(event.cores.size()); }
  void OnNote(const NoteEvent& event) override;
  void OnIssue(const IssueEvent& event) override;
  void OnInstruction(const InstructionEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override { EndAll(event.core, event.returned); }

  // `end` is that of the launch, for the regions that a fault left open.
  void Describe(Cycles end, Profile& profile);

 private:
  struct Node {
    RegionTotal total{.depth = -1};
    std::vector<size_t> children;
  };

  // One core's time in a region. It lasts until what was issued in it has been timed.
  struct Visit {
    size_t node;
    Cycles start;
    Cycles reached;
    std::shared_ptr<Visit> outer;
  };

  struct Core {
    std::string name;  // Of the next region, so far.
    std::shared_ptr<Visit> innermost;
    int64_t too_deep = 0;  // Open regions that count as part of the innermost.
  };

  void Begin(const NoteEvent& event, const std::string& name);
  void End(int32_t core, Cycles time);
  void EndAll(int32_t core, Cycles time);
  void Reach(Visit& visit, Cycles time);
  void List(size_t node, std::vector<RegionTotal>& rows) const;

  bool has_timeline_;
  std::vector<Node> nodes_{1};  // The first is the kernel.
  std::vector<Core> cores_;
  std::unordered_map<InstructionId, std::shared_ptr<Visit>> issued_in_;
  Timeline timeline_;
};

}  // namespace pemsim
