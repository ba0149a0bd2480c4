#include "cores/pipes/pipe_unit.h"

#include <algorithm>
#include <utility>

#include "cores/pipes/costs.h"

namespace pemsim {
namespace {

int64_t QueueDepth(const Chip& chip, CoreKind kind, Pipe pipe) {
  const bool cube = kind == CoreKind::kCube;
  switch (pipe) {
    case Pipe::kVector:
      return chip.vector_queue;
    case Pipe::kCube:
      return chip.cube_queue;
    case Pipe::kMte1:
      return chip.mte1_queue;
    case Pipe::kMte2:
      return cube ? chip.cube_mte2_queue : chip.vector_mte2_queue;
    case Pipe::kMte3:
      return cube ? chip.cube_mte3_queue : chip.vector_mte3_queue;
    default:
      return chip.fixpipe_queue;
  }
}

void PushBounded(Ring<Release>& latest, const Release& release, size_t limit) {
  if (latest.size() == limit) latest.pop_front();
  latest.push_back(release);
}

// Turns up to `room` of the busy time in `visible` into the waits of `part`, keeping their proportions.
void ShowWaits(const TimeSplit& part, Cycles& room, TimeSplit& visible) {
  Cycles waiting = part.Waiting();
  Cycles shown = std::clamp(room, Cycles(), waiting);
  room -= shown;
  visible.busy -= shown;
  for (size_t cause = 0; shown > Cycles(); ++cause) {
    const Cycles share(
        static_cast<int64_t>(__int128{shown.count()} * part.waits[cause].count() / waiting.count()));
    visible.waits[cause] += share;
    shown -= share;
    waiting -= part.waits[cause];
  }
}

// Splits the `length` that a job adds to its pipe's time. Overlap with earlier jobs hides its latency
// first, then the waits in its tail, then those while it occupies the pipe, and its own work last.
TimeSplit Visible(const TimeSplit& occupying, const TimeSplit& tail, Cycles length) {
  TimeSplit visible{.busy = length};
  Cycles room = length - occupying.busy;
  ShowWaits(occupying, room, visible);
  ShowWaits(tail, room, visible);
  return visible;
}

}  // namespace

PipeUnit::PipeUnit(const Parts& parts, Pipe pipe)
    : Process(parts.events, Phase::kData),
      parts_(parts),
      pipe_(pipe),
      depth_(QueueDepth(parts.chip, parts.accounts.kind(), pipe)),
      max_transfers_(parts.accounts.kind() == CoreKind::kCube ? parts.chip.cube_transfers_in_flight
                                                              : parts.chip.vector_transfers_in_flight) {}

std::optional<Release> PipeUnit::Room() const {
  const size_t queued = jobs_.size() - timed_ - (transfer_ ? 1 : 0);
  if (queued >= depth_) return std::nullopt;
  // The new job takes the place of the one `depth_` before it.
  const size_t back = depth_ - queued;
  return back > starts_.size() ? Release{} : starts_[starts_.size() - back];
}

std::optional<Release> PipeUnit::Drained() const {
  if (timed_ < jobs_.size()) return std::nullopt;
  return Later(last_end_, free_);
}

std::optional<Release> PipeUnit::Settled(const Access& access) const {
  for (size_t i = jobs_.size(); i-- > 0;) {
    if (!jobs_[i]->footprint.MayConflict(access)) continue;
    if (i >= timed_) return std::nullopt;
    return Release{jobs_[i]->end + parts_.chip.flag_latency, jobs_[i]->id};
  }
  return Release{};
}

Site PipeUnit::QueuedSet(Flag flag) const {
  for (size_t i = timed_; i < jobs_.size(); ++i) {
    if (jobs_[i]->sync.kind == Sync::Kind::kSetFlag && FlagOf(jobs_[i]->instruction) == flag)
      return jobs_[i]->site;
  }
  return kNoSite;
}

void PipeUnit::Run() { Advance(); }

void PipeUnit::Advance() {
  while (timed_ < jobs_.size() && Time(*jobs_[timed_])) {
    const Job& job = *jobs_[timed_++];
    for (Probe* probe : parts_.accounts.probes.instructions) {
      probe->OnInstruction({job.id, job.start.by, parts_.accounts.id, pipe_, job.site,
                            job.instruction.info->name, job.issued.time, job.start.time, job.end,
                            job.footprint, job.instruction, job.sync, job.paired});
    }
    parts_.neighbours.WakeScalar();
  }
  Retire();
}

void PipeUnit::Retire() {
  while (timed_ > 0) {
    Job* job = jobs_.front();
    if (job->sync.kind == Sync::Kind::kNone) {
      if (job->end > now() && parts_.neighbours.ActsAtEnd(*job)) return WakeAt(job->end);
      parts_.neighbours.TakeEffect(*job);
    }
    parts_.pool.Give(job);
    jobs_.pop_front();
    --timed_;
  }
}

void PipeUnit::WaitUntil(Cycles time, Wait cause, Site site) {
  if (time <= accounted_) return;
  parts_.accounts.Charge(pipe_, site, cause, accounted_, time);
  accounted_ = time;
}

// When the job is at the head of the queue, and past its barrier if it has one.
Release PipeUnit::Ready(const Job& job) {
  IdleUntil(job.issued.time);
  const Release head = Later(job.issued, free_);
  if (!job.drains_first && job.instruction.info->opcode != Opcode::kBarrier) return head;
  const Release drained = Later(head, {last_end_.time + parts_.chip.barrier_latency, last_end_.by});
  WaitUntil(drained.time, Wait::kBarrier, job.site);
  return drained;
}

// For a job with a unit flag: `ready`, or later if the other pipe is still at work on its part of L0C.
std::optional<Release> PipeUnit::AwaitUnits(const Job& job, const Release& ready, Cycles duration) {
  if (job.footprint.empty() || UnitFlagOf(job.instruction) == UnitFlag::kOff) return ready;
  const std::optional<Release> granted = parts_.unit_flags.Start(*job.footprint.In(Space::kL0C), duration);
  if (!granted) return std::nullopt;
  if (granted->time > ready.time) WaitUntil(granted->time, Wait::kFlag, job.site);
  return Later(ready, *granted);
}

void PipeUnit::Start(Job& job, const Release& start) {
  job.start = start;
  job.end = start.time;
  free_ = {start.time, job.id};
  PushBounded(starts_, free_, depth_);
}

void PipeUnit::Occupy(Job& job, Cycles free_at, Cycles end, const Waits* waits) {
  job.end = std::max(end, last_end_.time);
  free_.time = free_at;
  last_end_ = {job.end, job.id};
  TimeSplit& of_pipe = parts_.accounts.counters.pipes[Index(pipe_)];
  TimeSplit& of_site = parts_.accounts.CountersOf(job.site).time;
  if (waits == nullptr) {
    of_pipe.busy += job.end - accounted_;
    of_site.busy += job.end - accounted_;
  } else {
    const TimeSplit visible = Visible(waits->occupying, waits->tail, job.end - accounted_);
    of_pipe += visible;
    of_site += visible;
  }
  accounted_ = job.end;
  if (job.footprint.empty() || UnitFlagOf(job.instruction) != UnitFlag::kHandOver) return;
  parts_.unit_flags.Hand(*job.footprint.In(Space::kL0C), job.start.time, last_end_);
  parts_.neighbours.WakePipe(pipe_ == Pipe::kCube ? Pipe::kFixpipe : Pipe::kCube);
}

// A set leaves the queue at once and does not hold the pipe. Its flag follows the end of the earlier jobs.
void PipeUnit::TimeSet(Job& job, const Release& ready) {
  const Release left_queue{ready.time, job.id};
  PushBounded(starts_, left_queue, depth_);
  free_ = Later(free_, left_queue);
  job.start = Later(ready, last_end_);
  job.end = job.start.time;
  if (job.sync.kind == Sync::Kind::kSetCrossCore) {
    parts_.neighbours.SetCrossCoreFlag(job.instruction, {job.end, job.id}, job.site);
  } else {
    parts_.neighbours.RaiseFlag({pipe_, job.sync.other, job.sync.id}, {job.end, job.id}, job.site);
  }
}

bool PipeUnit::Time(Job& job) {
  if (const Access* access = job.footprint.In(Space::kGm)) return TimeTransfer(job, *access);
  const Release ready = Ready(job);
  switch (job.instruction.info->opcode) {
    case Opcode::kBarrier:
      Start(job, ready);
      return true;
    case Opcode::kSetFlag:
    case Opcode::kSetCrossCore:
      TimeSet(job, ready);
      return true;
    case Opcode::kWaitFlag: {
      const std::optional<Release> raised = parts_.flags.Lower({job.sync.other, pipe_, job.sync.id});
      if (!raised) return false;
      job.paired = raised->by;
      Start(job, Later(ready, *raised));
      WaitUntil(job.end, Wait::kFlag, job.site);
      return true;
    }
    default: {
      const Cost cost = LocalCost(parts_.chip, job.instruction, job.footprint);
      const Cycles held = cost.occupancy + cost.bank_conflict;
      const std::optional<Release> start = AwaitUnits(job, ready, held);
      if (!start) return false;
      const Cycles free_at = start->time + held;
      Start(job, *start);
      std::optional<Waits> waits;
      if (cost.bank_conflict > Cycles())
        waits.emplace(TimeSplit{.busy = cost.occupancy}).occupying[Wait::kBankConflict] = cost.bank_conflict;
      Occupy(job, free_at, free_at + cost.latency, waits ? &*waits : nullptr);
      if (pipe_ == Pipe::kMte1) busy_.Add(now(), start->time, free_at);
      return true;
    }
  }
}

// For a transfer into L1: how long MTE1's reads have barred such writes, from the launch's start until now.
Cycles PipeUnit::L1Conflicts(const Job& job) const {
  if (pipe_ != Pipe::kMte2 || job.footprint.In(Space::kL1) == nullptr) return Cycles();
  const Cycles reading = parts_.neighbours.L1ReadTime();
  return Cycles(static_cast<int64_t>(static_cast<double>(reading.count()) * parts_.chip.l1_conflict_share));
}

// Other cores share the bus, so a transfer can only be timed as the clock reaches it.
bool PipeUnit::TimeTransfer(Job& job, const Access& access) {
  if (!transfer_) {
    const auto [rate, least_occupancy] = GlobalTransferCost(parts_.chip, job.instruction, job.footprint);
    const std::optional<Release> granted =
        AwaitUnits(job, Ready(job), FloorCycles(rate.TimeFor(access.Total())));
    if (!granted) return false;
    Release start = *granted;
    if (transfer_ends_.size() == max_transfers_) start = Later(start, transfer_ends_.front());
    if (start.time > now()) {
      WakeAt(start.time);
      return false;
    }
    Start(job, start);
    transfer_.emplace(access, rate, start.time);
    earliest_free_ = start.time + least_occupancy;
    l1_conflicts_ = L1Conflicts(job);
    parts_.neighbours.WakeScalar();
  } else if (now() < next_burst_) {
    // Bursts keep their own pace, whatever else wakes the pipe.
    WakeAt(next_burst_);
    return false;
  }
  const Cycles conflicts = L1Conflicts(job);
  transfer_->Hold(conflicts - std::exchange(l1_conflicts_, conflicts), Wait::kBankConflict);
  parts_.bus.SendBurst(now(), *transfer_, job.site);
  if (!transfer_->sent()) {
    WakeAt(next_burst_ = transfer_->port_free());
    return false;
  }
  parts_.accounts.CountersOf(job.site)[Tally::kGmBytes] += access.Total().count();
  const Cycles free_at = std::max(transfer_->port_free(), earliest_free_);
  const Waits waits{transfer_->Sending(), transfer_->Tail()};
  Occupy(job, free_at, std::max(transfer_->end(), free_at), &waits);
  PushBounded(transfer_ends_, last_end_, max_transfers_);
  transfer_.reset();
  return true;
}

}  // namespace pemsim
