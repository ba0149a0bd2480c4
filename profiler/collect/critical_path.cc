#include "profiler/collect/critical_path.h"

#include <algorithm>
#include <utility>

namespace pemsim {
namespace {

int32_t Distance(int64_t id, int64_t other) { return other == 0 ? 0 : static_cast<int32_t>(id - other); }
int64_t Number(InstructionId id) { return static_cast<int64_t>(id); }

}  // namespace

// Everything after `time` has been charged.
struct CriticalPath::Walk {
  LaunchResult& result;
  std::vector<PathSegment>* segments;
  Cycles time;
  std::map<ScalarStretch, Cycles> scalar;

  // Moves back to `start`, and returns how far that is.
  Cycles Cover(Cycles start, int32_t core, Pipe pipe) {
    if (start >= time) return {};
    if (segments != nullptr) {
      const bool continues = !segments->empty() && segments->back().start == time &&
                             segments->back().core == core && segments->back().pipe == pipe;
      if (!continues) segments->push_back({start, time, core, pipe});
      segments->back().start = start;
    }
    return std::exchange(time, start) - start;
  }
};

void CriticalPath::OnLaunchStart(const LaunchEvent& event) {
  for (const CorePlace& place : event.cores) cores_.push_back({place});
}

void CriticalPath::OnBlockStart(const BlockEvent& event) {
  CoreLog& core = cores_[event.core];
  core.resumed = event.time;
  core.has_waited = false;
  core.running = true;
  core.latest = 0;
}

void CriticalPath::OnWait(const WaitEvent& event) {
  if (event.pipe != Pipe::kScalar || event.cause == Wait::kCacheMiss) return;
  cores_[event.core].resumed = event.end;
  cores_[event.core].has_waited = true;
}

CriticalPath::Step CriticalPath::ScalarStep(int32_t core, int64_t id, Cycles time, InstructionId released_by,
                                            Site site) const {
  const CoreLog& log = cores_[core];
  time = std::max(time, log.resumed);
  return {.resumed = log.resumed,
          .issued = time,
          .start = time,
          .end = time,
          .resumed_by = log.has_waited ? Distance(id, Number(released_by)) : 0,
          .previous = Distance(id, log.latest),
          .site = site,
          .core = static_cast<int16_t>(core),
          .pipe = Pipe::kScalar};
}

void CriticalPath::OnIssue(const IssueEvent& event) {
  count_ = Number(event.id);
  steps_.Edit(count_) = ScalarStep(event.core, count_, event.time, event.released_by, event.site);
  cores_[event.core].latest = count_;
  if (Index(event.site) >= issuing_.size()) issuing_.resize(Index(event.site) + 1);
  issuing_[Index(event.site)] = true;
}

void CriticalPath::OnInstruction(const InstructionEvent& event) {
  if (event.pipe == Pipe::kScalar) return;
  Step& step = steps_.Edit(Number(event.id));
  step.start = event.start;
  step.end = event.end;
  step.pipe = event.pipe;
  if (event.start > step.issued) step.released_by = Distance(Number(event.id), Number(event.released_by));
  if (event.end >= latest_end_) {
    latest_end_ = event.end;
    latest_to_end_ = Number(event.id);
  }
}

// Waiting for the pipes to drain makes no event, so the instruction that ended it tells when that was.
void CriticalPath::OnBlockEnd(const BlockEvent& event) {
  CoreLog& core = cores_[event.core];
  if (event.released_by != InstructionId::kNone) {
    const Step last = steps_.Get(Number(event.released_by));
    if (last.core == event.core && last.pipe != Pipe::kScalar && last.end > core.resumed) {
      core.resumed = std::min(last.end, event.time);
      core.has_waited = true;
    }
  }
  core.block_ends.push_back(
      {count_ + 1, ScalarStep(event.core, count_ + 1, event.time, event.released_by, kNoSite)});
  core.running = false;
}

CriticalPath::Node CriticalPath::Back(const Node& from, int32_t distance) {
  return {from.id - distance, steps_.Get(from.id - distance)};
}

// The latest end of a block by `time`, in the group of `core`, or in any if that is negative.
std::optional<CriticalPath::Node> CriticalPath::BlockBefore(int32_t core, Cycles time) const {
  std::optional<Node> latest;
  for (const CoreLog& log : cores_) {
    if (core >= 0 && log.place.group != cores_[core].place.group) continue;
    const auto after =
        std::ranges::upper_bound(log.block_ends, time, {}, [](const Node& node) { return node.step.end; });
    if (after != log.block_ends.begin() && (!latest || std::prev(after)->step.end > latest->step.end))
      latest = *std::prev(after);
  }
  return latest;
}

// A launch that was stopped has no last block. Either a pipe or a scalar unit was at work then.
std::optional<CriticalPath::Node> CriticalPath::Last(const LaunchResult& result) {
  const auto running = std::ranges::find_if(cores_, &CoreLog::running);
  if (running == cores_.end()) return BlockBefore(-1, result.cycles);
  // Pipes that fell silent before the last tenth of the launch were not what kept it going.
  const bool pipes_were_at_work = latest_to_end_ != 0 && latest_end_ * 10 >= result.cycles * 9;
  if (pipes_were_at_work) return Node{latest_to_end_, steps_.Get(latest_to_end_)};
  if (!result.interrupted) return std::nullopt;
  const auto core = static_cast<int32_t>(running - cores_.begin());
  return Node{count_ + 1, ScalarStep(core, count_ + 1, result.cycles,
                                     InstructionId{static_cast<uint64_t>(running->latest)}, kNoSite)};
}

std::optional<CriticalPath::Node> CriticalPath::FollowScalar(const Node& node, Walk& walk) {
  const Step& step = node.step;
  const CoreKind kind = cores_[step.core].place.kind;
  for (Node at = node; walk.time > step.resumed;) {
    const Site to = at.step.site;
    const bool first = at.step.previous == 0;
    if (!first) at = Back(at, at.step.previous);
    const Cycles from = first ? step.resumed : std::max(at.step.issued, step.resumed);
    if (const Cycles time = walk.Cover(from, step.core, Pipe::kScalar); time > Cycles())
      walk.scalar[{kind, first ? kNoSite : at.step.site, to}] += time;
  }
  if (step.resumed_by != 0) return Back(node, step.resumed_by);
  const std::optional<Node> before = BlockBefore(step.core, std::min(walk.time, step.end - Cycles(1)));
  if (before) walk.time = before->step.end;
  return before;
}

void CriticalPath::Trace(LaunchResult& result, const ScalarCode& code, std::vector<PathSegment>* segments) {
  std::optional<Node> node = Last(result);
  if (steps_.lossy() || !node) return;
  Walk walk{result, segments, node->step.end};
  while (node) {
    const Step step = node->step;
    if (step.site != kNoSite) {
      result.sites[Index(step.site)][Counter::kCriticalCycles] +=
          walk.Cover(step.start, step.core, step.pipe).count();
    }
    node = step.released_by != 0 ? Back(*node, step.released_by) : FollowScalar(*node, walk);
    if (steps_.lossy()) break;
  }
  for (const auto& [stretch, time] : walk.scalar) {
    for (const auto& [site, part] : code.Split(stretch, time))
      result.sites[Index(site)][Counter::kCriticalCycles] += part.count();
  }
  if (segments != nullptr) std::ranges::reverse(*segments);
}

}  // namespace pemsim
