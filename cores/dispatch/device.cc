#include "cores/dispatch/device.h"

#include <algorithm>
#include <stdexcept>

#include "cores/dispatch/live_launch.h"

namespace pemsim {
namespace {

constexpr Bytes kAddressesOfDevice(int64_t{1} << 42);

}  // namespace

Device::Device(Chip chip, int32_t number)
    : chip_(std::move(chip)),
      global_memory_(Address(kGmBase) + kAddressesOfDevice * number, chip_.hbm_size),
      memory_system_(chip_),
      dispatcher_(chip_) {}

Device::Device(const Device& other)
    : chip_(other.chip_),
      global_memory_(other.global_memory_),
      memory_system_(chip_, other.memory_system_),
      dispatcher_(chip_),
      skipped_values_(other.skipped_values_),
      warm_kernels_(other.warm_kernels_),
      now_(other.now_) {
  for (const CoreKind kind : kCoreKinds) {
    for (const std::unique_ptr<CoreMemory>& memory : other.core_memories_[Index(kind)])
      core_memories_[Index(kind)].push_back(std::make_unique<CoreMemory>(*memory));
  }
}

Device::~Device() = default;

std::unique_ptr<Device> Device::Snapshot() const {
  if (!IsIdle()) throw std::logic_error("a snapshot of a device with a live launch");
  return std::unique_ptr<Device>(new Device(*this));
}

void Device::OnHostWrite(Address to, Bytes size, Address from) {
  ++side_effects_;
  skipped_values_.OnHostWrite(to, size, from);
  if (global_marks_.empty() || !global_memory_.Covers(to)) return;
  global_marks_.Erase(to, to + size);
  if (!global_memory_.Covers(from)) return;
  for (NonFiniteMark mark : global_marks_.Within(from, from + size)) {
    mark.begin = to + (std::max(mark.begin, from) - from);
    mark.end = to + (std::min(mark.end, from + size) - from);
    global_marks_.Add(mark, global_memory_.Find(to)->base);
  }
}

std::vector<std::shared_ptr<DeferredFinding>> Device::NonFiniteIn(Address begin, Address end) const {
  std::vector<std::shared_ptr<DeferredFinding>> births;
  for (NonFiniteMark& mark : global_marks_.Within(begin, end)) {
    // One whose launch is still running has no source line yet.
    if (mark.birth->reported || mark.birth->origins.empty()) continue;
    if (mark.Narrow(global_memory_.Find(begin)->At(begin), begin, end)) births.push_back(mark.birth);
  }
  return births;
}

void Device::EmptyCaches() {
  memory_system_.EmptyL2();
  warm_kernels_.clear();
  for (const auto& of_kind : core_memories_) {
    for (const std::unique_ptr<CoreMemory>& memory : of_kind) memory->caches.Empty();
  }
}

CoreMemory& Device::LeaseMemory(CoreKind kind) {
  std::vector<std::unique_ptr<CoreMemory>>& memories = core_memories_[Index(kind)];
  const auto spare = std::ranges::find(memories, false, &CoreMemory::is_leased);
  const auto number = static_cast<int32_t>(core_memories_[0].size() + core_memories_[1].size());
  CoreMemory& memory = spare != memories.end()
                           ? **spare
                           : *memories.emplace_back(std::make_unique<CoreMemory>(chip_, kind, number));
  memory.is_leased = true;
  skipped_values_.ForgetCore(memory.number);
  return memory;
}

bool Device::IsIdle() const { return std::ranges::all_of(launches_, &LiveLaunch::ended); }

bool Device::CanStart(const LaunchRequest& request) const {
  return IsIdle() || dispatcher_.HasRoomFor(request.kernel->type);
}

std::shared_ptr<LiveLaunch> Device::Start(const LaunchRequest& request, const Probes& probes) {
  if (request.cache_control == CacheControl::kAll) EmptyCaches();
  if (IsIdle()) {
    busy_since_ = now_;
    memory_system_.RestartClock();
    skipped_values_.ForgetWrites();
    if (prepared_.IsFull()) prepared_.Clear();
  }
  helpers_.set_count(request.threads - 1);
  std::erase_if(launches_, std::mem_fn(&LiveLaunch::ended));
  launches_.push_back(std::make_shared<LiveLaunch>(*this, request, probes));
  if (!warm_kernels_.insert(request.kernel->symbol).second)
    launches_.back()->result().state = LaunchState::kWarm;
  launches_.back()->Begin();
  return launches_.back();
}

bool Device::MayActBesides(const LiveLaunch& launch) const {
  return limit_ != kNever || std::ranges::any_of(launches_, [&](const std::shared_ptr<LiveLaunch>& other) {
           return other.get() != &launch && !other->IsStalled();
         });
}

LiveLaunch* Device::Earliest() const {
  return std::ranges::min_element(launches_, {}, &LiveLaunch::NextTime)->get();
}

// Each launch keeps its own events, and these are merged by time. A launch that is alone runs unmerged.
void Device::Advance(Cycles limit, bool wants_cores) {
  std::erase_if(launches_, std::mem_fn(&LiveLaunch::ended));
  limit_ = limit;
  const uint64_t releases = dispatcher_.releases();
  const bool is_alone = launches_.size() == 1 && !wants_cores;
  bool returns_early = false;
  while (!launches_.empty() && !returns_early) {
    LiveLaunch& launch = *Earliest();
    const Cycles next = launch.NextTime();
    if (next > limit || next == kNever) break;
    launch.Advance(is_alone ? limit : next);
    now_ = std::max(now_, launch.now());
    returns_early = launch.ended() || (wants_cores && dispatcher_.releases() != releases);
  }
  if (!returns_early && limit != kNever) now_ = std::max(now_, limit);
  values_.FlushAll();
  // The host may fork or exit now.
  helpers_.Dismiss();
  std::erase_if(launches_, std::mem_fn(&LiveLaunch::ended));
}

LaunchResult Device::Run(const LaunchRequest& request, const Probes& probes) {
  const std::shared_ptr<LiveLaunch> launch = Start(request, probes);
  while (!launch->ended()) Advance(kNever);
  return std::move(launch->result());
}

}  // namespace pemsim
