// Records the launches of this process on its replay trace, and notices what would make a replay inexact.
#pragma once

#include <optional>
#include <set>

#include "cores/dispatch/launch.h"
#include "profiler/checks/checker.h"
#include "runtime/replay/replay_trace.h"

namespace pemsim {

class ReplayRecorder : public Probe {
 public:
  explicit ReplayRecorder(std::filesystem::path folder);

  void NoteSectionRead(const std::string& section);
  // Nothing that the process does can be timed again.
  void NoteBlocker(const std::string& blocker);

  // Call these around each launch, the second only if the first returns true.
  bool Attach(Probes& probes);
  void Finish(const LaunchRequest& request, std::string_view bundle, const GlobalMemory& memory,
              const LaunchResult& result);

  Interests interests() const override { return {.blocks = true, .issues = true, .scalar = true}; }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override;
  void OnIssue(const IssueEvent& event) override;
  void OnScalar(const ScalarEvent& event) override;

 private:
  std::string BlockerIn(const std::vector<Finding>& findings) const;

  std::filesystem::path folder_;
  int64_t process_;
  std::set<std::string> modules_;
  std::set<std::string> sections_;
  std::set<std::string> blockers_;
  // It looks between cores whatever the user asked for, so its findings are not shown.
  WrittenMemory unknown_memory_;
  std::optional<Checker> checker_;
  ReplayEntry entry_;
  std::vector<RecordedLoads> running_;  // By core.
  int64_t loads_ = 0;
  bool has_atomics_ = false;
  bool stores_through_cache_ = false;
};

}  // namespace pemsim
