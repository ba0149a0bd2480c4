// The part of Runtime that keeps devices, their clock and their streams.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "runtime/runtime.h"
#include "runtime/tape_recorder.h"

namespace pemsim {
namespace {

template <class Clock>
Nanoseconds Reading() {
  return Nanoseconds(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

// The wall clock as it would be if nobody set it.
Nanoseconds HostTime() {
  static const Nanoseconds origin =
      Reading<std::chrono::system_clock>() - Reading<std::chrono::steady_clock>();
  return origin + Reading<std::chrono::steady_clock>();
}

}  // namespace

int32_t& Runtime::CurrentDevice() {
  thread_local int32_t device = 0;
  return device;
}

Runtime::DeviceState& Runtime::DeviceAt(int64_t number) {
  if (number < 0 || number >= chip().devices) {
    throw AclFailure(
        ACL_ERROR_RT_INVALID_DEVICEID,
        fmt::format("there is no device {}: the simulator has only {}. SOC.device_num sets how many", number,
                    chip().devices == 1 ? "device 0" : fmt::format("devices 0 to {}", chip().devices - 1)));
  }
  DeviceState& state = devices_[static_cast<int32_t>(number)];
  if (state.device) return state;
  state.number = static_cast<int32_t>(number);
  state.device = std::make_unique<Device>(chip(), state.number);
  state.default_context = contexts.Create();
  contexts.Get(state.default_context)->device = state.number;
  if (number > 0 && runs_.back().tape) runs_.back().tape->NoteObstacle("it uses several devices");
  return state;
}

Runtime::DeviceState* Runtime::OwnerOf(Address address) {
  for (auto& [number, state] : devices_) {
    if (state.device->memory().Covers(address)) return &state;
  }
  return nullptr;
}

Bytes Runtime::DeviceMemoryUsed() const {
  Bytes used;
  for (const auto& [number, state] : devices_) used += state.device->memory().used();
  return used;
}

// With nothing allocated, addresses start afresh too, so that a run takes the cycles that it would alone.
void Runtime::RenewDevices() {
  for (auto& [number, state] : devices_) {
    const std::unique_ptr<Device> old = std::exchange(state.device, std::make_unique<Device>(chip(), number));
    if (old->memory().used() > Bytes()) state.device->memory() = std::move(old->memory());
  }
}

Nanoseconds Runtime::Now() {
  return last_reading_ = std::max(HostTime() + clock_lead_, last_reading_ + Nanoseconds(1));
}

Nanoseconds Runtime::ToNanoseconds(Cycles duration) const {
  return Nanoseconds(std::llround(chip().Microseconds(duration) * 1e3));
}

Period Runtime::Occupy(int32_t device, Cycles duration) {
  const Nanoseconds start = std::max(DeviceAt(device).free_at, drain_began_);
  const Period period{start, start + ToNanoseconds(duration)};
  KeepBusy(device, period.end);
  return period;
}

void Runtime::KeepBusy(int32_t device, Nanoseconds until) {
  Nanoseconds& free_at = DeviceAt(device).free_at;
  free_at = std::max(free_at, until);
  clock_lead_ = std::max(clock_lead_, until + Nanoseconds(1) - HostTime());
}

StreamPlace Runtime::PlaceOf(aclrtStream stream) const {
  return stream == nullptr ? StreamPlace{CurrentDevice()} : streams.Get(stream)->place;
}

std::shared_ptr<Runtime::Graph> Runtime::CaptureOf(aclrtStream stream) const {
  const std::shared_ptr<Graph> graph = stream == nullptr ? nullptr : streams.Get(stream)->capture.lock();
  return graph && graph->capturing_stream != nullptr ? graph : nullptr;
}

void Runtime::Submit(aclrtStream stream, const Task& task) const {
  if (const auto graph = CaptureOf(stream)) {
    graph->tasks.push_back(task);
  } else {
    task.enqueue(PlaceOf(stream));
  }
}

void Runtime::Enqueue(Work work) {
  DeviceState& state = DeviceAt(work.place.device);
  work.start = [&state, start = std::move(work.start)] {
    try {
      if (start) start();
    } catch (const AclFailure& failure) {
      state.failure = failure;
    }
  };
  queue_->Add(std::move(work));
}

void Runtime::Drain() {
  if (queue_->empty()) return;
  drain_began_ = Now();
  queue_->Drain();
}

void Runtime::Await(const std::function<bool()>& is_done) {
  queue_->Await(is_done, [this] { Drain(); });
}

void Runtime::Poll() {
  Drain();
  if (queue_->empty()) return;
  queue_->GiveUpIfOverdue();
  Drain();
}

bool Runtime::IsIdle(int32_t device, std::optional<uint32_t> stream) const {
  return !queue_->Has([&](StreamPlace place) {
    return place.device == device && stream.value_or(place.stream) == place.stream;
  });
}

void Runtime::RequireNoFailure(int32_t device) {
  DeviceAt(device).is_interrupted = false;
  if (const auto failure = std::exchange(DeviceAt(device).failure, std::nullopt)) throw AclFailure(*failure);
}

}  // namespace pemsim
