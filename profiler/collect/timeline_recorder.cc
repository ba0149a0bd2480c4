#include "profiler/collect/timeline_recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "profiler/collect/thinning.h"

namespace pemsim {
namespace {

constexpr size_t kMaxRegions = 20'000;
constexpr size_t kSetsRemembered = 16'384;

SliceKind KindOf(Wait cause) {
  return FromName<SliceKind>(kSliceKindNames, kWaits[Index(cause)].name).value_or(SliceKind::kFlag);
}

int32_t Narrow(int64_t value) { return static_cast<int32_t>(std::min<int64_t>(value, INT32_MAX)); }

bool IsOn(std::span<const PathSegment> path, const Slice& slice) {
  for (auto segment = std::ranges::upper_bound(path, slice.start, {}, &PathSegment::end);
       segment != path.end() && segment->start < slice.end; ++segment) {
    if (segment->core == slice.core && segment->pipe == slice.pipe) return true;
  }
  return false;
}

}  // namespace

int32_t TimelineRecorder::Log(const Entry& entry) {
  if (count_ == kMaxLogged) {
    ++timeline_.dropped;
    return -1;
  }
  log_.Edit(count_) = entry;
  return count_++;
}

void TimelineRecorder::Flush(Track& track) {
  if (track.wait) Log({*std::exchange(track.wait, std::nullopt)});
}

void TimelineRecorder::RunScalar(int32_t core, Cycles until, Site site) {
  Track& track = cores_[core].pipes[Index(Pipe::kScalar)];
  const Site after = std::exchange(cores_[core].scalar_site, site);
  if (until <= track.covered) return;
  Flush(track);
  Log({{.start = track.covered, .end = until, .site = site, .core = static_cast<int16_t>(core)}, after});
  track.covered = until;
}

void TimelineRecorder::OnLaunchStart(const LaunchEvent& event) {
  for (const CorePlace& place : event.cores) cores_.push_back({place.kind});
}

void TimelineRecorder::OnBlockStart(const BlockEvent& event) {
  CoreTracks& core = cores_[event.core];
  core.block = event;
  core.scalar_site = kNoSite;
  core.pipes[Index(Pipe::kScalar)].covered = event.time;
}

void TimelineRecorder::EndBlock(int32_t core, Cycles time) {
  for (Track& track : cores_[core].pipes) Flush(track);
  const std::optional<BlockEvent> start = std::exchange(cores_[core].block, std::nullopt);
  if (!start) return;
  if (timeline_.regions.size() == kMaxRegions) {
    ++timeline_.dropped;
  } else {
    timeline_.regions.push_back({fmt::format("block {}", start->block), core, 0, start->time, time});
  }
}

void TimelineRecorder::OnBlockEnd(const BlockEvent& event) {
  RunScalar(event.core, event.returned, kNoSite);
  EndBlock(event.core, event.time);
}

void TimelineRecorder::OnWait(const WaitEvent& event) {
  if (event.pipe == Pipe::kScalar) RunScalar(event.core, event.start, event.site);
  Track& track = cores_[event.core].pipes[Index(event.pipe)];
  const SliceKind kind = KindOf(event.cause);
  if (track.wait && track.wait->site == event.site && track.wait->kind == kind &&
      track.wait->end == event.start) {
    track.wait->end = event.end;
  } else {
    Flush(track);
    track.wait = Slice{.start = event.start,
                       .end = event.end,
                       .site = event.site,
                       .core = static_cast<int16_t>(event.core),
                       .pipe = event.pipe,
                       .kind = kind};
  }
  track.covered = event.end;
}

void TimelineRecorder::OnInstruction(const InstructionEvent& event) {
  using enum Sync::Kind;
  if (event.pipe == Pipe::kScalar) RunScalar(event.core, event.end, event.site);
  Track& track = cores_[event.core].pipes[Index(event.pipe)];
  Slice slice{.start = std::max(event.start, track.covered),
              .end = std::max(event.end, track.covered),
              .site = event.site,
              .core = static_cast<int16_t>(event.core),
              .pipe = event.pipe};
  if (event.sync.kind == kNone) {
    slice.lead = Narrow((slice.start - event.start).count());
    if (const Access* global = event.footprint.In(Space::kGm)) slice.bytes = Narrow(global->Total().count());
    track.covered = slice.end;
  } else if (event.sync.kind == kSetFlag || event.sync.kind == kSetCrossCore) {
    slice.kind = SliceKind::kSet;
  } else {
    slice.kind = event.sync.kind == kBarrier ? SliceKind::kBarrier : SliceKind::kFlag;
    if (track.wait && track.wait->site == event.site && track.wait->kind == slice.kind)
      slice = *std::exchange(track.wait, std::nullopt);
    if (const auto set = sets_.find(event.paired); set != sets_.end()) {
      slice.set_by = set->second;
      if (event.sync.kind == kWaitFlag) sets_.erase(set);
    }
  }
  Flush(track);
  const int32_t place = Log({slice});
  if (slice.kind != SliceKind::kSet) return;
  if (sets_.size() == kSetsRemembered) sets_.erase(sets_.begin());
  sets_[event.id] = place;
}

Timeline TimelineRecorder::Take(const LaunchResult& result, const ScalarCode& code,
                                std::span<const PathSegment> path, int64_t limit) {
  for (int32_t core = 0; core < std::ssize(cores_); ++core) EndBlock(core, result.cycles);
  if (log_.lossy()) return {.dropped = count_};
  // Stretches of about the same length between the same sites ran the same code.
  std::map<std::pair<ScalarStretch, int>, Site> guesses;
  const auto slice_at = [&](int64_t index) {
    auto [slice, after] = log_.Get(index);
    if (slice.kind != SliceKind::kWork) return slice;
    slice.critical = IsOn(path, slice);
    if (slice.pipe != Pipe::kScalar) return slice;
    const ScalarStretch stretch{cores_[slice.core].kind, after, slice.site};
    const Cycles length = slice.end - slice.start;
    const auto [guess, added] =
        guesses.try_emplace({stretch, std::bit_width(static_cast<uint64_t>(length.count()))});
    if (added) guess->second = code.Main(stretch, length);
    slice.site = guess->second;
    return slice;
  };
  ThinSlices(count_, slice_at, result.cores, result.cycles, limit, timeline_);
  return std::move(timeline_);
}

}  // namespace pemsim
