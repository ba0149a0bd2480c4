// The chain of instructions, across pipes and cores, that decided when the launch ended.
#pragma once

#include <optional>
#include <vector>

#include "profiler/collect/path_tree.h"
#include "sim/probe.h"

namespace pemsim {

// Notes what released each instruction, and forgets the instruction once it can release no other.
class CriticalPath : public Probe {
 public:
  // Folding takes time for all that is in flight, so it waits for this many new instructions at least.
  static constexpr size_t kLeastBetweenFolds = 16'384;

  // The path has segments as far as the launch's first `segmented` instructions go.
  explicit CriticalPath(int64_t segmented = 0, size_t least_between_folds = kLeastBetweenFolds)
      : segmented_(segmented), least_between_folds_(least_between_folds) {}

  Interests interests() const override {
    return {.blocks = true, .instructions = true, .issues = true, .waits = true};
  }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override;
  void OnIssue(const IssueEvent& event) override;
  void OnInstruction(const InstructionEvent& event) override;
  void OnWait(const WaitEvent& event) override;
  void OnProgress(Cycles now) override;

  // By Site: whether it issued anything.
  const std::vector<bool>& issuing() const { return issuing_; }
  // How many instructions it holds now.
  size_t remembered() const { return older_.size() + recent_.size(); }

  // Adds `critical_cycles` to the result's sites, and returns the path in order of time. Call it once.
  std::vector<PathSegment> Trace(LaunchResult& result, const ScalarCode& code);

 private:
  using Place = PathTree::Place;

  // A step, and when it ends.
  struct Mark {
    Cycles time;
    Place place = PathTree::kNowhere;
  };

  // Until it is timed, its time is that of its issue. While it is queued, its step is the scalar code's.
  struct Issued {
    enum class State : uint8_t { kQueuedSync, kQueuedWork, kStarted, kTimed };

    Cycles time;
    Place place = PathTree::kNowhere;
    int16_t core = 0;
    Pipe pipe = Pipe::kScalar;
    State state = State::kTimed;
  };

  struct CoreLog {
    CorePlace place;
    bool running = false;
    Mark scalar;  // The scalar unit's latest step.
    Site scalar_site = kNoSite;
    std::optional<Cycles> resumed;  // If it has waited for a pipe since, when it went on.
    Cycles pipes_end;               // The latest end of their instructions.
    Mark block_end;
  };

  Issued* Find(InstructionId id);
  void GiveStep(Issued& issued);
  bool MayRelease(const Issued& issued, Cycles time) const {
    return issued.state != Issued::State::kTimed || issued.time + longest_signal_ >= time;
  }
  Mark RunScalar(int32_t core, Cycles until, Site site, InstructionId released_by);
  Mark LatestBlockEnd(std::optional<int64_t> group) const;
  Mark Last(const LaunchResult& result);
  std::vector<Cycles> Horizons(Cycles now) const;
  void Fold(Cycles now);
  bool KeepsSegments() const { return first_recent_ <= segmented_; }

  int64_t segmented_;
  size_t least_between_folds_;
  Cycles longest_signal_;
  std::optional<PathTree> tree_;
  std::vector<CoreLog> cores_;
  std::vector<bool> issuing_;
  Mark latest_to_end_;  // Of all pipe instructions.

  // Those that the last fold kept, by rising id, and all from `first_recent_` on.
  std::vector<InstructionId> older_ids_;
  std::vector<Issued> older_;
  std::vector<Issued> recent_;
  int64_t first_recent_ = 1;
};

}  // namespace pemsim
