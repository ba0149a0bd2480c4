#include "profiler/collect/critical_path.h"

#include <algorithm>
#include <array>
#include <utility>

namespace pemsim {

using Kind = PathTree::Kind;

void CriticalPath::OnLaunchStart(const LaunchEvent& event) {
  std::vector<CoreKind> kinds;
  for (const CorePlace& place : event.cores) {
    cores_.push_back({place});
    kinds.push_back(place.kind);
  }
  tree_.emplace(std::move(kinds));
  longest_signal_ = event.longest_signal;
}

// Null for kNone, and for one that has been forgotten.
inline CriticalPath::Issued* CriticalPath::Find(InstructionId id) {
  const auto number = static_cast<int64_t>(id);
  if (number >= first_recent_) return &recent_[number - first_recent_];
  const auto found = std::ranges::lower_bound(older_ids_, id);
  return found != older_ids_.end() && *found == id ? &older_[found - older_ids_.begin()] : nullptr;
}

// It is filled in once the instruction is timed.
inline void CriticalPath::GiveStep(Issued& issued) {
  if (issued.state >= Issued::State::kStarted) return;
  issued.place = tree_->Add({.start = kNever, .follows = issued.place});
  issued.state = Issued::State::kStarted;
}

// In that group of cores, or in any.
CriticalPath::Mark CriticalPath::LatestBlockEnd(std::optional<int64_t> group) const {
  Mark latest;
  for (const CoreLog& core : cores_) {
    if (group.value_or(core.place.group) == core.place.group && core.block_end.time > latest.time)
      latest = core.block_end;
  }
  return latest;
}

void CriticalPath::OnBlockStart(const BlockEvent& event) {
  CoreLog& core = cores_[event.core];
  const Mark before = LatestBlockEnd(core.place.group);
  core.running = true;
  core.scalar = {event.time, tree_->Add({.start = before.time, .follows = before.place, .kind = Kind::kGap})};
  core.scalar_site = kNoSite;
  core.resumed.reset();
}

void CriticalPath::OnWait(const WaitEvent& event) {
  if (event.pipe == Pipe::kScalar && event.cause != Wait::kCacheMiss) cores_[event.core].resumed = event.end;
}

// Adds the step of the scalar code that leads to `site`.
inline CriticalPath::Mark CriticalPath::RunScalar(int32_t core, Cycles until, Site site,
                                                  InstructionId released_by) {
  CoreLog& log = cores_[core];
  Mark from = log.scalar;
  if (const std::optional<Cycles> resumed = std::exchange(log.resumed, std::nullopt)) {
    // A transfer makes room in its queue before it has been timed.
    if (Issued* awaited = Find(released_by); awaited != nullptr && MayRelease(*awaited, *resumed)) {
      GiveStep(*awaited);
      from = {*resumed, awaited->place};
    }
    until = std::max(until, *resumed);
  }
  const Place place = tree_->Add({from.time, from.place, site, std::exchange(log.scalar_site, site),
                                  static_cast<int16_t>(core), Pipe::kScalar, Kind::kScalarCode});
  return log.scalar = {std::max(until, from.time), place};
}

void CriticalPath::OnIssue(const IssueEvent& event) {
  using enum Issued::State;
  const Mark issue = RunScalar(event.core, event.time, event.site, event.released_by);
  recent_.push_back({issue.time, issue.place, static_cast<int16_t>(event.core), event.pipe,
                     event.sync.kind == Sync::Kind::kNone ? kQueuedWork : kQueuedSync});
  if (Index(event.site) >= issuing_.size()) issuing_.resize(Index(event.site) + 1);
  issuing_[Index(event.site)] = true;
}

void CriticalPath::OnInstruction(const InstructionEvent& event) {
  Issued& issued = *Find(event.id);
  const bool is_scalar = event.pipe == Pipe::kScalar;
  const Cycles start = is_scalar ? issued.time : event.start;
  const Issued* releaser = start > issued.time ? Find(event.released_by) : nullptr;
  GiveStep(issued);
  PathTree::Step& step = tree_->At(issued.place);
  step = {start,     releaser != nullptr ? releaser->place : step.follows, event.site, kNoSite, issued.core,
          event.pipe};
  issued.state = Issued::State::kTimed;
  if (is_scalar) return;
  issued.time = event.end;
  Cycles& pipes_end = cores_[event.core].pipes_end;
  pipes_end = std::max(pipes_end, event.end);
  if (event.end >= latest_to_end_.time) latest_to_end_ = {event.end, issued.place};
}

// Waiting for the pipes to drain makes no event, so the instruction that ended it tells when that was.
void CriticalPath::OnBlockEnd(const BlockEvent& event) {
  CoreLog& core = cores_[event.core];
  const Issued* last = Find(event.released_by);
  const bool has_drained = last != nullptr && last->core == event.core && last->pipe != Pipe::kScalar &&
                           last->time >= core.pipes_end &&
                           last->time > core.resumed.value_or(core.scalar.time);
  if (has_drained) core.resumed = std::min(last->time, event.time);
  core.block_end = RunScalar(event.core, event.time, kNoSite, event.released_by);
  core.running = false;
}

void CriticalPath::OnProgress(Cycles now) {
  if (recent_.size() >= std::max(least_between_folds_, 4 * older_.size())) Fold(now);
}

// For each core, a time before which none of the steps that are still to be added will start. It is earlier
// than the clock, since a transfer is reported when it has been sent, and a wait at the next issue.
std::vector<Cycles> CriticalPath::Horizons(Cycles now) const {
  std::vector<Cycles> horizons;
  horizons.reserve(cores_.size());
  for (const CoreLog& core : cores_) horizons.push_back(std::min(now, core.resumed.value_or(now)));
  std::vector<std::array<bool, kPipeCount>> has_head(cores_.size());
  for (const Issued& issued : older_) {
    if (issued.state == Issued::State::kTimed) continue;
    const bool is_head = !std::exchange(has_head[issued.core][Index(issued.pipe)], true);
    if (is_head && issued.state != Issued::State::kQueuedSync)
      horizons[issued.core] = std::min(horizons[issued.core], issued.time);
  }
  return horizons;
}

void CriticalPath::Fold(Cycles now) {
  const bool with_segments = KeepsSegments();
  for (size_t i = 0; i < recent_.size(); ++i)
    older_ids_.push_back(static_cast<InstructionId>(first_recent_++));
  older_.insert(older_.end(), recent_.begin(), recent_.end());
  recent_.clear();

  const std::vector<Cycles> horizons = Horizons(now);
  std::vector<PathTree::Tip> tips;
  size_t kept = 0;
  for (size_t i = 0; i < older_.size(); ++i) {
    const Issued issued = older_[i];
    Cycles horizon = horizons[issued.core];
    // The end of a block may come long after that of its last instruction.
    if (issued.pipe != Pipe::kScalar) horizon = std::min(horizon, cores_[issued.core].pipes_end);
    if (!MayRelease(issued, horizon)) continue;
    older_ids_[kept] = older_ids_[i];
    older_[kept] = issued;
    tips.push_back({&older_[kept++].place, horizon});
  }
  older_ids_.resize(kept);
  older_.resize(kept);

  const auto add_tip = [&tips](Mark& mark, Cycles horizon) {
    if (mark.place != PathTree::kNowhere) tips.push_back({&mark.place, std::min(mark.time, horizon)});
  };
  for (size_t core = 0; core < cores_.size(); ++core) {
    add_tip(cores_[core].scalar, horizons[core]);
    add_tip(cores_[core].block_end, horizons[core]);
  }
  add_tip(latest_to_end_, now);
  tree_->Fold(tips, with_segments);
}

// A launch that was stopped has no last block. Either a pipe or a scalar unit was at work then.
CriticalPath::Mark CriticalPath::Last(const LaunchResult& result) {
  const auto running = std::ranges::find_if(cores_, &CoreLog::running);
  if (running == cores_.end()) return LatestBlockEnd(std::nullopt);
  // Pipes that fell silent before the last tenth of the launch were not what kept it going.
  if (latest_to_end_.time * 10 >= result.cycles * 9) return latest_to_end_;
  if (!result.interrupted) return {};
  return RunScalar(static_cast<int32_t>(running - cores_.begin()), result.cycles, kNoSite,
                   InstructionId::kNone);
}

std::vector<PathSegment> CriticalPath::Trace(LaunchResult& result, const ScalarCode& code) {
  if (!tree_) return {};
  const Mark last = Last(result);
  PathTree::Path path = std::move(*tree_).Finish(last.place, last.time, KeepsSegments());
  for (const auto& [stretch, time] : path.scalar_code)
    std::ranges::copy(code.Split(stretch, time), std::back_inserter(path.instructions));
  for (const auto& [site, time] : path.instructions)
    result.sites[Index(site)][Counter::kCriticalCycles] += time.count();
  return std::move(path.segments);
}

}  // namespace pemsim
