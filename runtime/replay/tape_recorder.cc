#include "runtime/replay/tape_recorder.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "isa/atomics.h"

namespace pemsim {

TapeRecorder::TapeRecorder(std::filesystem::path folder) : folder_(std::move(folder)), process_(getpid()) {}

void TapeRecorder::NoteSectionRead(const std::string& section) {
  if (sections_.insert(section).second) AppendToTape(folder_, {.section_read = section});
}

void TapeRecorder::NoteObstacle(const std::string& obstacle) {
  if (obstacles_.insert(obstacle).second) AppendToTape(folder_, {.obstacle = obstacle});
}

bool TapeRecorder::Attach(Probes& probes) {
  if (!obstacles_.empty()) return false;
  entry_ = {};
  checker_.emplace(CheckLevel::kAll, unknown_memory_).KeepFindings();
  probes.Add(*checker_);
  probes.Add(*this);
  return true;
}

void TapeRecorder::OnLaunchStart(const LaunchEvent& event) {
  running_.clear();
  for (const CorePlace& place : event.cores) running_.push_back({.member = MemberOf(place)});
}

void TapeRecorder::OnBlockStart(const BlockEvent& event) { running_[event.core].block = event.block; }

void TapeRecorder::OnBlockEnd(const BlockEvent& event) {
  TapedLoads& core = running_[event.core];
  if (core.loads.empty()) return;
  std::ranges::stable_sort(core.loads, {}, &TapedLoad::address);
  entry_.cores.push_back(core);
  core.loads.clear();
}

void TapeRecorder::OnIssue(const IssueEvent& event) {
  const Access* global = event.footprint.In(Space::kGm);
  has_atomics_ =
      has_atomics_ || (global != nullptr && global->writes() && IsAtomic(event.instruction, *global));
}

void TapeRecorder::OnScalar(const ScalarEvent& event) {
  constexpr int64_t kMostLoads = int64_t{1} << 23;
  if (event.kind == ScalarEvent::Kind::kCached && event.access.space == Space::kGm) {
    entry_.uses_data_cache = true;
    stores_through_cache_ = stores_through_cache_ || event.access.writes();
  }
  if (event.loaded.empty() || !entry_.obstacle.empty()) return;
  if (event.kind == ScalarEvent::Kind::kClock) entry_.obstacle = "a kernel reads the clock";
  if (has_atomics_) entry_.obstacle = "scalar code may read sums whose order the timing decides";
  if (++loads_ > kMostLoads) entry_.obstacle = "scalar code loads too many values to keep";
  TapedLoad& load = running_[event.core].loads.emplace_back(TapedLoad{TapedAddress(event), 0});
  std::memcpy(&load.value, event.loaded.data(), event.loaded.size());
}

// The other warnings of races are about orders that the model keeps whatever the timing.
std::string TapeRecorder::ObstacleIn(const std::vector<Finding>& findings) const {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::kError || (finding.kind == FindingKind::kRace && stores_through_cache_))
      return "a launch has a fault or a race";
    if (finding.kind == FindingKind::kSkippedValue) return "scalar code reads values that were skipped";
    if (finding.kind == FindingKind::kUninitializedRead && loads_ > 0)
      return "a kernel reads unwritten bytes";
  }
  return "";
}

void TapeRecorder::Finish(const LaunchRequest& request, std::string_view bundle, const GlobalMemory& memory,
                          const LaunchResult& result) {
  for (const std::string& obstacle :
       {ObstacleIn(result.findings), ObstacleIn(checker_->findings()),
        std::string(checker_->CoresMet() ? "cores poll memory, or race through it" : ""),
        std::string(getpid() != process_ ? "a forked process launches kernels" : "")}) {
    if (entry_.obstacle.empty()) entry_.obstacle = obstacle;
  }
  if (!entry_.obstacle.empty()) return AppendToTape(folder_, {.obstacle = entry_.obstacle});
  entry_.module = BundleFingerprint(bundle);
  if (modules_.insert(entry_.module).second) entry_.bundle = bundle;
  entry_.symbol = request.kernel->symbol;
  entry_.blocks = request.blocks;
  entry_.arguments = request.arguments;
  entry_.allocations = memory.Extents();
  AppendToTape(folder_, entry_);
}

}  // namespace pemsim
