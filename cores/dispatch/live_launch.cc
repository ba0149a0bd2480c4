#include "cores/dispatch/live_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "cores/liveness/deadlock.h"

namespace pemsim {
namespace {

// Shared among the cores in use, since the host's time follows their sum.
constexpr Cycles kDefaultBudget(4'000'000'000);
constexpr Cycles kBetweenProgress(8192);

}  // namespace

LiveLaunch::LiveLaunch(Device& device, LaunchRequest request, Probes probes)
    : device_(device),
      request_(std::move(request)),
      probes_(std::move(probes)),
      start_(device.now_),
      launch_{device.chip_,
              request_,
              device.global_memory_,
              device.memory_system_,
              device.prepared_,
              device.values_,
              device.global_marks_,
              device.side_effects_,
              probes_,
              request_.computes_values ? nullptr : &device.skipped_values_,
              start_ - device.busy_since_},
      next_progress_(kBetweenProgress) {}

void LiveLaunch::Begin() {
  // Counters that grew call by call would leave so much free memory behind that malloc gave it back to the
  // system, and every launch would fault it in again.
  launch_.result.sites.reserve(request_.module->LastSiteCount(*request_.kernel));
  Attempt([this] {
    AddCores();
    device_.dispatcher_.Submit(*this, request_.kernel->type, request_.blocks,
                               Bytes(std::ssize(request_.arguments)), result().state, start_);
    event_.emplace(Describe());
    for (Probe* probe : probes_.all) probe->OnLaunchStart(*event_);
    watchdog_.emplace(launch_, cores_, [this] { return device_.MayActBesides(*this); });
  });
}

void LiveLaunch::AddCores() {
  const KernelType type = request_.kernel->type;
  const int64_t groups = std::min(request_.blocks, device_.dispatcher_.GroupsOnChip(type));
  if (groups == 0) {
    throw KernelFault(
        FindingKind::kUnsupported,
        fmt::format("a {} kernel needs {} vector cores in an AI core, but ARCH.vec_core_num is {}",
                    Name(type), CoresPerBlock(type, CoreKind::kVector), launch_.chip.vectors_per_ai_core));
  }
  for (int64_t group = 0; group < groups; ++group)
    std::ranges::copy(device_.dispatcher_.CoresOf(type, group, group), std::back_inserter(places_));
  cores_in_group_ = places_.size() / groups;
  running_.resize(groups);
  const Cycles share(kDefaultBudget.count() / std::ssize(places_));
  launch_.budget = std::min(request_.max_cycles.value_or(share), Cycles(kNever.count() / 2));
  for (const CorePlace& place : places_) {
    cores_.emplace_back(launch_, static_cast<int32_t>(cores_.size()), place, device_.LeaseMemory(place.kind),
                        [this, group = place.group] { OnCoreDone(group); });
  }
}

LaunchEvent LiveLaunch::Describe() {
  since_sample_.emplace(launch_);
  return {
      .symbol = request_.kernel->symbol,
      .blocks = request_.blocks,
      .auto_sync = request_.module->bundle().auto_sync,
      .type = request_.kernel->type,
      .ub_size = launch_.chip.ub_size,
      .l1_size = launch_.chip.l1_size,
      .cores = places_,
      .result = launch_.result,
      .operation_at = [this](Site site) -> const Operation* {
        const EncodedInstruction* encoded = PipeInstructionAt(launch_, site);
        return encoded == nullptr ? nullptr : &encoded->operation;
      },
      .sample_loop =
          [this] {
            return std::exchange(*since_sample_, Coverage(launch_)).LoopAround(BusiestCore(cores_).site());
          },
      .allocation_of = [this](Address address) -> std::optional<Address> {
        const Allocation* allocation = launch_.global_memory.Find(address);
        return allocation == nullptr ? std::nullopt : std::optional(allocation->base);
      },
      .global_bytes = [this](Address address, Bytes size) -> const std::byte* {
        if (launch_.skipped != nullptr || request_.replays) return nullptr;
        const Allocation& allocation = *launch_.global_memory.Find(address);
        launch_.values.FlushFor(allocation, {Space::kGm, Direction::kRead, address, size});
        return allocation.At(address);
      },
      .slices = {launch_.chip.l2_slices, std::bind_front(&Interleave::Of, launch_.chip.Slices())},
      .channels = {launch_.chip.hbm_channels, std::bind_front(&Interleave::Of, launch_.chip.Channels())},
      .longest_signal = std::max({launch_.chip.flag_latency, launch_.chip.cross_core_latency,
                                  launch_.chip.barrier_latency, Cycles(1)})};
}

void LiveLaunch::Place(std::span<const CorePlace> cores) {
  size_t id = cores.front().group * cores_in_group_;
  for (const CorePlace& place : cores) {
    places_[id] = place;
    cores_[id++].MoveTo(place.index);
  }
}

void LiveLaunch::StartBlock(int64_t group, int64_t block, Cycles time) {
  running_[group] = cores_in_group_;
  for (size_t i = 0; i < cores_in_group_; ++i)
    cores_[group * cores_in_group_ + i].StartBlock(block, time - start_);
}

void LiveLaunch::OnCoreDone(int64_t group) {
  if (--running_[group] == 0) device_.dispatcher_.OnBlockEnd(*this, group, now());
}

Cycles LiveLaunch::NextTime() {
  const Cycles next = launch_.events.NextTime();
  if (next != kNever) return start_ + next;
  return device_.dispatcher_.IsWaiting(*this) ? kNever : now();
}

void LiveLaunch::Advance(Cycles limit) {
  Attempt([&] { RunUntil(limit - start_); });
}

// It pauses for the probes and the watchdog, which only look on.
void LiveLaunch::RunUntil(Cycles limit) {
  for (Cycles pause(-1); pause != limit;) {
    pause = std::min({limit, next_progress_, watchdog_->next_look()});
    if (launch_.events.RunUntil(pause)) {
      if (!device_.dispatcher_.IsWaiting(*this)) Complete();
      return;
    }
    if (pause == next_progress_) {
      next_progress_ += kBetweenProgress;
      for (Probe* probe : probes_.all) probe->OnProgress(pause);
    }
    if (pause == watchdog_->next_look()) watchdog_->Look();
  }
}

// No event is left.
void LiveLaunch::Complete() {
  request_.module->LastSiteCount(*request_.kernel) = launch_.result.sites.size();
  ThrowIfDeadlocked(launch_, cores_);
  for (const auto& [id, site] : launch_.cross_core_flags.Leftovers())
    launch_.Break(Rule::kFlagLeftSet, site,
                  fmt::format("cross-core flag {} is still set when the launch ends", id));
  End();
}

void LiveLaunch::Attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (KernelFault& fault) {
    if (request_.watcher != nullptr) request_.watcher->OnFault(fault.finding());
    launch_.result.findings.push_back(std::move(fault.finding()));
    End();
  } catch (const LaunchInterrupted&) {
    launch_.result.interrupted = true;
    End();
  } catch (...) {
    launch_.result.interrupted = true;
    Release();
    throw;
  }
}

void LiveLaunch::Release() {
  if (std::exchange(ended_, true)) return;
  launch_.values.FlushAll();  // After a fault, memory holds what had ended by then.
  for (Core& core : cores_) core.state().memory.is_leased = false;
  device_.dispatcher_.Withdraw(*this, std::max(now(), device_.now_));
}

void LiveLaunch::End() {
  if (ended_) return;
  Release();
  LaunchResult& result = launch_.result;
  result.cycles = launch_.events.now();
  for (const Core& core : cores_) result.cycles = std::max(result.cycles, core.Accounted());
  for (Core& core : cores_) result.cores.push_back(core.Finish(result.cycles));
  for (const auto& [block_and_core, text] : launch_.printed) {
    result.printed += text;
    if (!text.empty() && text.back() != '\n') result.printed += '\n';
  }
  for (Probe* probe : probes_.all) probe->OnLaunchEnd(result.findings);
  SettleNonFinite();
}

// Poison is so large that what is made from it overflows, and the finding about it says more.
void LiveLaunch::SettleNonFinite() {
  LaunchResult& result = launch_.result;
  const bool used_poison =
      std::ranges::count(result.findings, FindingKind::kUninitializedRead, &Finding::kind) > 0;
  for (const Core& core : cores_) {
    for (const auto& [site, birth] : core.state().non_finite.births()) {
      birth->Detach(result, request_.module_name);
      birth->reported = used_poison;
      if (birth->mattered && !birth->may_be_meant && !used_poison) result.hints.push_back(birth);
    }
  }
}

}  // namespace pemsim
