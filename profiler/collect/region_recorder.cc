#include "profiler/collect/region_recorder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "isa/abi.h"

namespace pemsim {
namespace {

constexpr int32_t kMaxDepth = 32;
constexpr size_t kMaxOnTimeline = 100'000;

}  // namespace

void RegionRecorder::OnNote(const NoteEvent& event) {
  if (event.kind == NoteKind::kRegionEnd) return End(event.core, event.time);
  if (event.kind != NoteKind::kRegionName && event.kind != NoteKind::kRegionBegin) return;
  std::string& name = cores_[event.core].name;
  const std::string_view part(reinterpret_cast<const char*>(event.operands.data()), sizeof event.operands);
  name += part.substr(0, part.find('\0'));
  if (event.kind == NoteKind::kRegionBegin) Begin(event, std::exchange(name, ""));
}

void RegionRecorder::Begin(const NoteEvent& event, const std::string& name) {
  Core& core = cores_[event.core];
  const size_t parent = core.innermost ? core.innermost->node : 0;
  const int32_t depth = nodes_[parent].total.depth + 1;
  if (depth == kMaxDepth) {
    ++core.too_deep;
    return;
  }
  std::vector<size_t>& siblings = nodes_[parent].children;
  const auto known = std::ranges::find_if(siblings, [&](size_t i) { return nodes_[i].total.name == name; });
  const size_t node = known != siblings.end() ? *known : nodes_.size();
  if (node == nodes_.size()) {
    siblings.push_back(node);
    nodes_.push_back({{name, depth, event.site}});
  }
  ++nodes_[node].total.count;
  core.innermost = std::make_shared<Visit>(Visit{node, event.time, event.time, core.innermost});
}

void RegionRecorder::Reach(Visit& visit, Cycles time) {
  if (time > visit.reached) nodes_[visit.node].total.elapsed += time - std::exchange(visit.reached, time);
}

void RegionRecorder::End(int32_t core, Cycles time) {
  if (cores_[core].too_deep > 0) {
    --cores_[core].too_deep;
    return;
  }
  const std::shared_ptr<Visit> visit = cores_[core].innermost;
  if (!visit) return;
  cores_[core].innermost = visit->outer;
  time = std::max(time, visit->start);
  RegionTotal& total = nodes_[visit->node].total;
  total.scalar += time - visit->start;
  Reach(*visit, time);
  if (!has_timeline_) return;
  if (timeline_.regions.size() == kMaxOnTimeline) {
    ++timeline_.dropped;
  } else {
    timeline_.regions.push_back({total.name, core, total.depth + 1, visit->start, time});
  }
}

void RegionRecorder::EndAll(int32_t core, Cycles time) {
  cores_[core].too_deep = 0;
  while (cores_[core].innermost) End(core, time);
}

void RegionRecorder::OnIssue(const IssueEvent& event) {
  const std::shared_ptr<Visit>& visit = cores_[event.core].innermost;
  if (visit && event.sync.kind == Sync::Kind::kNone) issued_in_.emplace(event.id, visit);
}

void RegionRecorder::OnInstruction(const InstructionEvent& event) {
  const auto issued = issued_in_.extract(event.id);
  for (Visit* visit = issued ? issued.mapped().get() : nullptr; visit != nullptr;
       visit = visit->outer.get()) {
    nodes_[visit->node].total.pipes += event.end - event.start;
    Reach(*visit, event.end);
  }
}

void RegionRecorder::List(size_t node, std::vector<RegionTotal>& rows) const {
  for (const size_t child : nodes_[node].children) {
    rows.push_back(nodes_[child].total);
    List(child, rows);
  }
}

void RegionRecorder::Describe(Cycles end, Profile& profile) {
  for (int32_t core = 0; core < std::ssize(cores_); ++core) EndAll(core, end);
  List(0, profile.regions);
  std::ranges::move(timeline_.regions, std::back_inserter(profile.timeline.regions));
  profile.timeline.dropped += timeline_.dropped;
}

}  // namespace pemsim
