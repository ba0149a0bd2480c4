#include "cores/issue_stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/operand_checks.h"

namespace pemsim {

IssueStage::IssueStage(CoreState& core, ScalarClock& clock) : core_(core), clock_(clock) {
  for (size_t index = Index(Pipe::kScalar) + 1; index < kPipeCount; ++index) {
    const auto pipe = static_cast<Pipe>(index);
    if (HasPipe(core.kind(), pipe)) pipe_of_[index] = &pipes_.emplace_back(core, pipe);
  }
}

Outcome IssueStage::Issue(const Instruction& instruction) {
  const InstructionInfo& info = *instruction.info;
  if (info.opcode == Opcode::kSetCrossCore) return SetCrossCore(instruction);
  if (info.opcode == Opcode::kWaitCrossCore) return WaitCrossCore(instruction);
  if (info.cost == CostClass::kSync) return Synchronise(instruction);
  if (info.RunsOnKind(core_.kind())) return Enqueue(instruction, info.pipe);
  // In a mixed kernel both kinds of core run the same source, and each leaves the other's work to it.
  if (IsMixed(core_.launch.request.kernel->type)) return Outcome::kDone;
  throw KernelFault(FindingKind::kUnsupported,
                    fmt::format("{} needs a {} core, but this kernel runs only on {} cores", info.name,
                                kCoreKindNames[Index(info.runs_on)], Name(core_.kind())));
}

// Flags and barriers of pipes that this kind of core lacks do nothing, as in Ascend C.
Outcome IssueStage::Synchronise(const Instruction& instruction) {
  const Cycles issued = clock_.Now();
  const Pipe pipe = instruction.pipe();
  if (instruction.info->opcode == Opcode::kBarrier) {
    if (pipe_of_[Index(pipe)] != nullptr) return Enqueue(instruction, pipe);
    if (instruction.From()) return Outcome::kDone;
    if (Drain(Wait::kBarrier) != Outcome::kDone) return Outcome::kBlocked;
    clock_.released_by = ReportOnScalar(instruction, issued);
    return Outcome::kDone;
  }
  const Flag flag = FlagOf(instruction);
  if (!HasPipe(core_.kind(), flag.from) || !HasPipe(core_.kind(), flag.to)) return Outcome::kDone;
  if (pipe != Pipe::kScalar) return Enqueue(instruction, pipe);
  if (instruction.info->opcode == Opcode::kSetFlag) {
    core_.RaiseFlag(flag, {issued, ReportOnScalar(instruction, issued)}, clock_.site);
    return Outcome::kDone;
  }
  const std::optional<Release> raised = core_.flags.Lower(flag);
  scalar_waits_for_ = raised ? std::nullopt : std::optional(flag);
  if (!raised) return clock_.Block(Wait::kFlag);
  clock_.Stall(*raised, Wait::kFlag);
  clock_.released_by = ReportOnScalar(instruction, issued);
  return Outcome::kDone;
}

Outcome IssueStage::SetCrossCore(const Instruction& instruction) {
  AtMost(instruction, "modeId", instruction.operands[0], Index(CrossCoreScope::kPeer));
  const Cycles issued = clock_.Now();
  const Pipe pipe = instruction.pipe();
  if (!HasPipe(core_.kind(), pipe)) return Outcome::kDone;
  if (pipe != Pipe::kScalar) return Enqueue(instruction, pipe);
  if (!instruction.From() && Drain(Wait::kBarrier) != Outcome::kDone) return Outcome::kBlocked;
  core_.SetCrossCoreFlag(instruction, {clock_.Now(), ReportOnScalar(instruction, issued)});
  return Outcome::kDone;
}

Outcome IssueStage::WaitCrossCore(const Instruction& instruction) {
  if (clock_.IsAhead()) return Outcome::kAhead;
  const Cycles issued = clock_.Now();
  const uint32_t id = instruction.operands[0] % kCrossCoreFlags;
  const CrossCoreFlags& flags = core_.launch.cross_core_flags;
  if (const int64_t count = flags.Count(core_.id, id, issued); count > kCrossCoreFlagLimit) {
    core_.launch.Warn(
        FindingKind::kUnconsumedFlag, clock_.site,
        fmt::format("cross-core flag {} has been raised {} times before this wait; a card stops "
                    "with an error beyond {}",
                    id, count, kCrossCoreFlagLimit));
  }
  return LowerCrossCore(instruction, id);
}

Outcome IssueStage::WaitPeer(const Instruction& instruction, uint64_t& peer) {
  if (clock_.IsAhead()) return Outcome::kAhead;
  const uint64_t peers = instruction.As<PairOperands>().second;
  peer = core_.launch.cross_core_flags.FirstPeer(core_.id, peers).value_or((peers & 1) == 0);
  return LowerCrossCore(instruction, CrossCoreFlags::FlagOfPeer(static_cast<int64_t>(peer)));
}

Outcome IssueStage::LowerCrossCore(const Instruction& instruction, uint32_t id) {
  const Cycles issued = clock_.Now();
  const std::optional<Release> raised = core_.launch.cross_core_flags.Lower(core_.id, id);
  scalar_waits_across_ = raised ? std::nullopt : std::optional(id);
  if (!raised) return clock_.Block(Wait::kFlag);
  clock_.Stall(*raised, Wait::kFlag);
  clock_.released_by = ReportOnScalar(instruction, issued);
  return Outcome::kDone;
}

InstructionId IssueStage::ReportOnScalar(const Instruction& instruction, Cycles issued) const {
  const InstructionId id = NextId();
  for (Probe* probe : core_.launch.probes.instructions) {
    probe->OnInstruction({id, clock_.released_by, core_.id, Pipe::kScalar, clock_.site,
                          instruction.info->name, issued, clock_.Now(), clock_.Now(), Footprint()});
  }
  return id;
}

Outcome IssueStage::Enqueue(const Instruction& instruction, Pipe pipe) {
  PipeUnit& unit = *pipe_of_[Index(pipe)];
  const std::optional<Release> room = unit.Room();
  if (!room) return clock_.Block(Wait::kQueueFull);
  clock_.Stall(*room, Wait::kQueueFull);
  Job& job = unit.Reserve();
  job.instruction = instruction;
  job.site = clock_.site;
  job.id = NextId();
  job.issued = {clock_.Now(), clock_.released_by};
  if (instruction.info->cost != CostClass::kSync) Plan(job);
  if (pipe == Pipe::kVector && core_.launch.request.module->bundle().auto_sync) {
    if (instruction.info->opcode == Opcode::kBarrier) since_vector_barrier_.clear();
    job.drains_first = DependsOnRecentVectorWork(job.footprint);
  }
  unit.Commit();
  return Outcome::kDone;
}

void IssueStage::Plan(Job& job) {
  const InstructionInfo& info = *job.instruction.info;
  info.semantics.plan(job.instruction, job.footprint);
  for (const Access& access : job.footprint) {
    if (access.space == Space::kGm) {
      job.allocation = &core_.launch.global_memory.Check(access, info.name);
    } else {
      core_.memory.buffers.Check(access, info.name);
    }
  }
}

// Goes by program order alone. Accesses older than the window ended long ago, so a barrier would be free.
bool IssueStage::DependsOnRecentVectorWork(const Footprint& footprint) {
  constexpr ptrdiff_t kWindow = 64;
  std::vector<Access>& recent = since_vector_barrier_;
  const bool depends =
      std::ranges::any_of(recent, [&](const Access& earlier) { return footprint.MayConflict(earlier); });
  if (depends) recent.clear();
  if (std::ssize(recent) > 2 * kWindow) recent.erase(recent.begin(), recent.end() - kWindow);
  recent.insert(recent.end(), footprint.begin(), footprint.end());
  return depends;
}

Outcome IssueStage::AwaitConflicts(const Access& access) {
  for (const PipeUnit& unit : pipes_) {
    const std::optional<Release> settled = unit.Settled(access);
    if (!settled) return clock_.Block(Wait::kFlag);
    clock_.Stall(*settled, Wait::kFlag);
  }
  return Outcome::kDone;
}

Outcome IssueStage::AwaitVectorResults() {
  const PipeUnit* unit = pipe_of_[Index(Pipe::kVector)];
  if (unit == nullptr) return Outcome::kDone;
  const std::optional<Release> drained = unit->Drained();
  if (!drained) return clock_.Block(Wait::kFlag);
  clock_.Stall(*drained, Wait::kFlag);
  return clock_.IsAhead() ? Outcome::kAhead : Outcome::kDone;
}

Outcome IssueStage::Drain(Wait cause) {
  Release last;
  for (const PipeUnit& unit : pipes_) {
    const std::optional<Release> drained = unit.Drained();
    if (!drained) return clock_.Block(cause);
    last = Later(last, *drained);
  }
  if (cause == Wait::kBarrier) last.time += core_.launch.chip.barrier_latency;
  clock_.Stall(last, cause);
  since_vector_barrier_.clear();
  return Outcome::kDone;
}

void IssueStage::FinishBlock() {
  core_.unit_flags.Clear();
  for (const auto& [flag, sets] : core_.flags.TakeLeftovers()) {
    if (sets.empty()) continue;
    core_.launch.Warn(
        FindingKind::kUnconsumedFlag, sets.back().site,
        fmt::format("flag {} is still set when the block ends; on a card it can upset the next kernel",
                    flag.Text()));
  }
}

void IssueStage::IdleUntil(Cycles time) {
  for (PipeUnit& unit : pipes_) unit.IdleUntil(time);
}

Cycles IssueStage::Accounted() const {
  Cycles latest;
  for (const PipeUnit& unit : pipes_) latest = std::max(latest, unit.accounted());
  return latest;
}

std::vector<Mention> IssueStage::Waiters() const {
  struct Waiter {
    bool set_is_queued;
    InstructionId id;
    Mention mention;
  };
  std::vector<Waiter> waiters;
  const auto add = [&](Flag flag, InstructionId id, Site site) {
    const PipeUnit* source = pipe_of_[Index(flag.from)];
    const bool queued = source != nullptr && source->WillSet(flag);
    waiters.push_back({queued,
                       id,
                       {site, fmt::format("{} waits for flag {}, {}", Name(flag.to), flag.Text(),
                                          queued ? "whose SetFlag is queued behind another wait"
                                                 : "which nothing has set")}});
  };
  for (const PipeUnit& unit : pipes_) {
    const Job* job = unit.Stuck();
    if (job == nullptr) continue;
    if (job->instruction.info->opcode == Opcode::kWaitFlag) {
      add(FlagOf(job->instruction), job->id, job->site);
      continue;
    }
    const bool reads = job->instruction.info->pipe == Pipe::kFixpipe;
    waiters.push_back(
        {false,
         job->id,
         {job->site, fmt::format("{} waits for {} with unitFlag 3 to hand over its part of L0C",
                                 Name(job->instruction.info->pipe), reads ? "an Mmad" : "a Fixpipe")}});
  }
  if (scalar_waits_across_) {
    const std::string what =
        *scalar_waits_across_ >= kCrossCoreFlags
            ? "a Matmul object's message from the other side"
            : fmt::format("cross-core flag {}, which not every core on the other side has set",
                          *scalar_waits_across_);
    waiters.push_back({false,
                       InstructionId{UINT64_MAX},
                       {clock_.site, fmt::format("a {} core waits for {}", Name(core_.kind()), what)}});
  }
  if (scalar_waits_for_) add(*scalar_waits_for_, InstructionId{UINT64_MAX}, clock_.site);
  std::ranges::sort(waiters, {},
                    [](const Waiter& waiter) { return std::pair(waiter.set_is_queued, waiter.id); });
  std::vector<Mention> mentions;
  mentions.reserve(waiters.size());
  for (const Waiter& waiter : waiters) mentions.push_back(waiter.mention);
  return mentions;
}

}  // namespace pemsim
