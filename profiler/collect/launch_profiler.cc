#include "profiler/collect/launch_profiler.h"

#include "profiler/collect/barrier_needs.h"
#include "profiler/collect/core_recorder.h"
#include "profiler/collect/critical_path.h"
#include "profiler/collect/issue_recorder.h"
#include "profiler/collect/miss_classes.h"
#include "profiler/collect/region_recorder.h"
#include "profiler/collect/timeline_recorder.h"

namespace pemsim {

struct LaunchProfiler::Parts {
  Parts(const Peaks& peaks, Detail detail)
      : counter(peaks),
        misses(peaks.l2_line, peaks.l2_size),
        path(detail >= Detail::kTimeline ? TimelineRecorder::kMaxLogged : 0) {}

  InstructionCounts counter;
  MissClasses misses;
  L2Heatmap sets;
  CriticalPath path;
  BarrierNeeds barriers;
  std::optional<HeatmapRecorder> heatmaps;
  std::optional<TimelineRecorder> timeline;
  std::optional<CoreRecorder> cores;
  std::optional<RegionRecorder> regions;
  std::optional<IssueRecorder> issues;
  Bytes arguments;
};

LaunchProfiler::LaunchProfiler(const Peaks& peaks, Detail detail, FindAllocation find_allocation,
                               std::string_view arguments)
    : parts_(std::make_unique<Parts>(peaks, detail)) {
  parts_->arguments = Bytes(std::ssize(arguments));
  if (detail >= Detail::kTimeline) {
    parts_->heatmaps.emplace(peaks.l2_line, std::move(find_allocation), arguments);
    parts_->timeline.emplace();
  }
  if (detail >= Detail::kCores) parts_->cores.emplace(peaks);
}

LaunchProfiler::~LaunchProfiler() = default;

void LaunchProfiler::RecordRegions() { parts_->regions.emplace(parts_->timeline.has_value()); }

void LaunchProfiler::LogIssues(int64_t effort) { parts_->issues.emplace(effort); }

IssueLog LaunchProfiler::TakeLog(const LaunchResult& result) {
  IssueLog log = parts_->issues ? parts_->issues->Take() : IssueLog();
  if (log.empty()) return log;
  log.state = result.state;
  log.arguments = parts_->arguments;
  log.missed = parts_->misses.Missed();
  return log;
}

void LaunchProfiler::Attach(Probes& probes) {
  Parts& parts = *parts_;
  for (Probe* probe : std::initializer_list<Probe*>{&parts.counter, &parts.misses, &parts.sets, &parts.path,
                                                    &parts.barriers}) {
    probes.Add(*probe);
  }
  if (parts.heatmaps) probes.Add(*parts.heatmaps);
  if (parts.timeline) probes.Add(*parts.timeline);
  if (parts.cores) probes.Add(*parts.cores);
  if (parts.regions) probes.Add(*parts.regions);
  if (parts.issues) probes.Add(*parts.issues);
}

void LaunchProfiler::Finish(LaunchResult& result, LaunchRecord& record, int64_t max_slices) {
  Parts& parts = *parts_;
  parts.counter.AddCounters(result.sites);
  parts.barriers.AddCounters(result.sites);
  const ScalarCode code(result, parts.path.issuing());
  const std::vector<PathSegment> path = parts.path.Trace(result, code);

  record.l2 = parts.sets.Cells();
  record.operands = parts.counter.Operands();
  Profile& profile = record.profile;
  parts.counter.Describe(profile);
  if (parts.heatmaps) profile.heatmaps = parts.heatmaps->Take();
  if (parts.timeline) profile.timeline = parts.timeline->Take(result, code, path, max_slices);
  if (parts.cores) parts.cores->Describe(result, profile);
  if (parts.regions) parts.regions->Describe(result.cycles, profile);
}

}  // namespace pemsim
