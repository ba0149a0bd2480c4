#include "runtime/streams/scheduler.h"

#include <algorithm>

#include "cores/dispatch/device.h"

namespace pemsim {

Cycles Scheduler::HostTime() const {
  const auto found = host_times_.find(std::this_thread::get_id());
  return found == host_times_.end() ? Cycles() : found->second;
}

void Scheduler::Add(StreamPlace place, std::unique_ptr<Task> task) {
  task->place = place;
  task->ticket = ++last_ticket_;
  task->start = std::max(HostTime(), device_at_(place.device).now());
  task->known = host_knows_;
  streams_[place].Add(std::move(task));
}

bool Scheduler::IsIdle(const StreamChoice& choice) const {
  return std::ranges::all_of(
      streams_, [&](const auto& entry) { return entry.second.idle() || !choice.Has(entry.first); });
}

bool Scheduler::IsOnlyBusyStream(StreamPlace place) const {
  return std::ranges::all_of(streams_,
                             [&](const auto& entry) { return entry.first == place || entry.second.idle(); });
}

// Of those that are due, the one whose task was submitted first.
bool Scheduler::StepAStream() {
  Stream* first = nullptr;
  for (auto& [place, stream] : streams_) {
    if (stream.idle() || (first != nullptr && first->front().ticket < stream.front().ticket)) continue;
    if (stream.NextTime() <= device_at_(place.device).now()) first = &stream;
  }
  if (first != nullptr) first->Step(device_at_(first->front().place.device).now());
  return first != nullptr;
}

void Scheduler::CatchUp() {
  while (StepAStream()) {
  }
}

bool Scheduler::WaitsAbroad(int32_t device) const {
  return std::ranges::any_of(streams_, [&](const auto& entry) {
    return entry.first.device == device && !entry.second.idle() && entry.second.WaitsAbroad();
  });
}

bool Scheduler::AdvanceDevice(int32_t number) {
  Cycles limit = kNever;
  bool wants_cores = false;
  for (const auto& [place, stream] : streams_) {
    if (place.device != number || stream.idle()) continue;
    limit = std::min(limit, stream.NextTime());
    wants_cores = wants_cores || stream.WaitsForCores();
  }
  Device& device = device_at_(number);
  if (limit == kNever && device.IsIdle()) return false;
  device.Advance(limit, wants_cores);
  return true;
}

// A device that waits for another goes last, so that it learns when its wait ends before its clock has passed
// that.
bool Scheduler::AdvanceSomeDevice(int32_t wanted) {
  if (!WaitsAbroad(wanted) && AdvanceDevice(wanted)) return true;
  for (const bool waits : {false, true}) {
    for (const auto& [place, stream] : streams_) {
      if (!stream.idle() && WaitsAbroad(place.device) == waits && AdvanceDevice(place.device)) return true;
    }
  }
  return false;
}

bool Scheduler::RunUntil(int32_t device, const std::function<bool()>& is_done) {
  bool moved = false;
  while (!is_done() && (StepAStream() || AdvanceSomeDevice(device))) moved = true;
  return moved;
}

void Scheduler::GiveUp(const std::string& why) {
  for (const auto& [place, stream] : streams_) {
    if (!stream.idle()) stream.GiveUp(why);
  }
}

void Scheduler::Learn(const StreamClock& known, Cycles time) {
  host_times_[std::this_thread::get_id()] = std::max(HostTime(), time);
  host_knows_.Join(known);
  std::erase_if(streams_, [this](const auto& entry) {
    return entry.second.idle() && Covers(host_knows_, entry.first, entry.second.last_ticket());
  });
  if (streams_.empty()) host_knows_ = {};
}

void Scheduler::Learn(const StreamChoice& choice) {
  StreamClock known;
  Cycles time;
  for (const auto& [place, stream] : streams_) {
    if (!choice.Has(place)) continue;
    known.Join(stream.known());
    time = std::max(time, stream.time());
  }
  Learn(known, time);
}

}  // namespace pemsim
