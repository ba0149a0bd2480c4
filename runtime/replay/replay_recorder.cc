#include "runtime/replay/replay_recorder.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "isa/atomics.h"

namespace pemsim {

ReplayRecorder::ReplayRecorder(std::filesystem::path folder)
    : folder_(std::move(folder)), process_(getpid()) {}

void ReplayRecorder::NoteSectionRead(const std::string& section) {
  if (sections_.insert(section).second) AppendToReplayTrace(folder_, {.section_read = section});
}

void ReplayRecorder::NoteBlocker(const std::string& blocker) {
  if (blockers_.insert(blocker).second) AppendToReplayTrace(folder_, {.blocker = blocker});
}

bool ReplayRecorder::Attach(Probes& probes) {
  if (!blockers_.empty()) return false;
  entry_ = {};
  checker_.emplace(CheckLevel::kAll, unknown_memory_).KeepFindings();
  probes.Add(*checker_);
  probes.Add(*this);
  return true;
}

void ReplayRecorder::OnLaunchStart(const LaunchEvent& event) {
  running_.clear();
  for (const CorePlace& place : event.cores) running_.push_back({.member = MemberOf(place)});
}

void ReplayRecorder::OnBlockStart(const BlockEvent& event) { running_[event.core].block = event.block; }

void ReplayRecorder::OnBlockEnd(const BlockEvent& event) {
  RecordedLoads& core = running_[event.core];
  if (core.loads.empty()) return;
  std::ranges::stable_sort(core.loads, {}, &RecordedLoad::address);
  entry_.cores.push_back(core);
  core.loads.clear();
}

void ReplayRecorder::OnIssue(const IssueEvent& event) {
  const Access* global = event.footprint.In(Space::kGm);
  has_atomics_ =
      has_atomics_ || (global != nullptr && global->writes() && IsAtomic(event.instruction, *global));
}

void ReplayRecorder::OnScalar(const ScalarEvent& event) {
  constexpr int64_t kMostLoads = int64_t{1} << 23;
  if (event.kind == ScalarEvent::Kind::kCached && event.access.space == Space::kGm) {
    entry_.uses_data_cache = true;
    stores_through_cache_ = stores_through_cache_ || event.access.writes();
  }
  if (event.loaded.empty() || !entry_.blocker.empty()) return;
  if (event.kind == ScalarEvent::Kind::kClock) entry_.blocker = "a kernel reads the clock";
  if (has_atomics_) entry_.blocker = "scalar code may read sums whose order the timing decides";
  if (++loads_ > kMostLoads) entry_.blocker = "scalar code loads too many values to keep";
  RecordedLoad& load = running_[event.core].loads.emplace_back(RecordedLoad{RecordedAddress(event), 0});
  std::memcpy(&load.value, event.loaded.data(), event.loaded.size());
}

// The other warnings of races are about orders that the model keeps whatever the timing.
std::string ReplayRecorder::BlockerIn(const std::vector<Finding>& findings) const {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::kError || (finding.kind == FindingKind::kRace && stores_through_cache_))
      return "a launch has a fault or a race";
    if (finding.kind == FindingKind::kSkippedValue) return "scalar code reads values that were skipped";
    if (finding.kind == FindingKind::kUninitializedRead && loads_ > 0)
      return "a kernel reads unwritten bytes";
  }
  return "";
}

void ReplayRecorder::Finish(const LaunchRequest& request, std::string_view bundle, const GlobalMemory& memory,
                            const LaunchResult& result) {
  for (const std::string& blocker :
       {BlockerIn(result.findings), BlockerIn(checker_->findings()),
        std::string(checker_->CoresMet() ? "cores poll memory, or race through it" : ""),
        std::string(getpid() != process_ ? "a forked process launches kernels" : "")}) {
    if (entry_.blocker.empty()) entry_.blocker = blocker;
  }
  if (!entry_.blocker.empty()) return AppendToReplayTrace(folder_, {.blocker = entry_.blocker});
  entry_.module = BundleFingerprint(bundle);
  if (modules_.insert(entry_.module).second) entry_.bundle = bundle;
  entry_.symbol = request.kernel->symbol;
  entry_.blocks = request.blocks;
  entry_.arguments = request.arguments;
  entry_.allocations = memory.Extents();
  AppendToReplayTrace(folder_, entry_);
}

}  // namespace pemsim
