#include "profiler/checks/checker.h"

#include <algorithm>

#include "isa/abi.h"
#include "profiler/checks/core_races.h"
#include "profiler/checks/idle_launch.h"
#include "profiler/checks/pipe_races.h"
#include "profiler/checks/unwritten_reads.h"

namespace pemsim {

struct Checker::State {
  CheckLevel level;
  WrittenMemory& memory;
  std::string module;

  std::optional<LaunchEvent> launch;
  std::vector<Finding> findings;
  bool keeps_findings = false;
  SuspectStores suspects;
  CrossCoreOrder across;
  std::optional<CoreRaces> core_races;
  IdleLaunch idle;
  std::vector<std::unique_ptr<Core>> cores;
  std::map<int64_t, ChipClock> groups;  // What each group of cores had ended when its last block did.
};

struct Checker::Core {
  Core(State& launch, const CheckedCore& checked)
      : self(checked),
        order(self.id, launch.across,
              [this, &launch](const IssueEvent& event, Turn turn) {
                races.OnInstruction(event, turn);
                const Access* global = launch.core_races ? event.footprint.In(Space::kGm) : nullptr;
                if (global != nullptr) launch.core_races->OnAccess(self, order, Logged(event, turn, *global));
              }),
        unwritten(self, launch.memory, launch.suspects) {}

  CheckedCore self;
  BufferBounds bounds{self};
  CoreOrder order;
  PipeRaces races{self, order, bounds};
  UnwrittenReads unwritten;
};

Checker::Checker(CheckLevel level, WrittenMemory& memory, std::string module)
    : state_(new State{level, memory, std::move(module)}) {}

Checker::~Checker() = default;

void Checker::KeepFindings() { state_->keeps_findings = true; }

const std::vector<Finding>& Checker::findings() const { return state_->findings; }

bool Checker::CoresMet() const { return state_->core_races && state_->core_races->met(); }

void Checker::OnLaunchStart(const LaunchEvent& event) {
  State& state = *state_;
  state.launch.emplace(event);
  if (state.level == CheckLevel::kAll) state.core_races.emplace(event.cores.size());
  for (const CorePlace& place : event.cores) {
    state.cores.push_back(std::make_unique<Core>(state, CheckedCore{static_cast<int32_t>(state.cores.size()),
                                                                    place, event.auto_sync, state.findings}));
  }
}

void Checker::OnBlockStart(const BlockEvent& event) {
  Core& core = *state_->cores[event.core];
  core.self.block = event.block;
  if (state_->core_races) core.order.Learn(state_->groups[core.self.place.group]);
}

void Checker::OnBlockEnd(const BlockEvent& event) {
  Core& core = *state_->cores[event.core];
  core.order.EndBlock();
  if (state_->core_races) state_->groups[core.self.place.group].Join(core.order.Through(Pipe::kScalar));
  core.order.AwaitAll();
  core.bounds.Clear();
  core.races.Clear();
  core.unwritten.Clear();
}

void Checker::OnIssue(const IssueEvent& event) {
  Core& core = *state_->cores[event.core];
  if (event.sync.kind == Sync::Kind::kNone) {
    core.bounds.OnIssue(event);
    core.unwritten.OnIssue(event);
    state_->idle.OnIssue(event);
  } else if (event.sync.kind == Sync::Kind::kSetCrossCore && state_->core_races) {
    state_->core_races->FinishPoll(event.core, core.order);
  }
  core.order.Issue(event);
}

void Checker::OnCrossCore(const CrossCoreEvent& event) { state_->across.Raise(event); }

void Checker::OnScalar(const ScalarEvent& event) {
  using enum ScalarEvent::Kind;
  State& state = *state_;
  Core& core = *state.cores[event.core];
  core.races.OnScalar(event);
  if (event.kind == kFlush && state.core_races) state.core_races->OnFlush(event.core);
  if (event.kind != kCached && event.kind != kUncached) return;
  core.unwritten.OnScalar(event);
  if (event.access.space != Space::kGm) return;
  if (event.access.writes()) state.idle.OnGlobalStore();
  if (state.core_races)
    state.core_races->OnAccess(core.self, core.order, Logged(event, core.order.ScalarTurn()),
                               event.kind == kUncached);
}

void Checker::OnNote(const NoteEvent& event) {
  state_->cores[event.core]->bounds.OnNote(event);
  if (event.kind != NoteKind::kSignal || !state_->core_races) return;
  const uint64_t address = event.operands[0] & ~kBypassL2Bit;
  state_->core_races->DeclareSignals(
      {Address(address), Address(address + static_cast<uint32_t>(event.operands[1]))});
}

void Checker::OnLaunchEnd(std::vector<Finding>& findings) {
  State& state = *state_;
  if (!state.launch) return;
  if (state.core_races) state.core_races->AddFindings(state.findings);
  const auto is_error = [](const Finding& finding) { return finding.severity == Severity::kError; };
  if (findings.empty() && !state.launch->result.interrupted && std::ranges::none_of(state.findings, is_error))
    state.idle.AddFindings(*state.launch, state.findings);
  for (const auto& [site, suspect] : state.suspects) {
    suspect->module = state.module;
    suspect->reported = std::ranges::any_of(state.findings, [&, site = site](const Finding& finding) {
      return finding.kind == FindingKind::kUninitializedRead && finding.mentions.front().site == site;
    });
    for (const Mention& mention : suspect->finding.mentions) {
      for (Site at = mention.site; at != kNoSite; at = suspect->origins[at].caller)
        suspect->origins[at] = state.launch->result.origins[Index(at)];
    }
  }
  if (!state.keeps_findings) findings.insert(findings.end(), state.findings.begin(), state.findings.end());
}

}  // namespace pemsim
