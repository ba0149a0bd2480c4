#include "sim/event_queue.h"

#include <stdexcept>

namespace pemsim {

Process::Process(EventQueue& queue, Phase phase)
    : queue_(queue),
      order_(static_cast<uint32_t>((Index(phase) << EventQueue::kIndexBits) | queue.processes_.size())) {
  if (queue.processes_.size() >> EventQueue::kIndexBits != 0) throw std::length_error("too many processes");
  queue.processes_.push_back(this);
}

Cycles EventQueue::NextTime() {
  for (; !events_.empty(); events_.pop()) {
    const Cycles time = TimeOf(events_.top());
    if (ProcessOf(events_.top()).next_event_ == time) return time;
  }
  return kNever;
}

bool EventQueue::RunUntil(Cycles limit) {
  while (!events_.empty()) {
    const uint64_t event = events_.top();
    const Cycles time = TimeOf(event);
    Process& process = ProcessOf(event);
    const bool superseded = process.next_event_ != time;
    if (!superseded && time > limit) return false;
    events_.pop();
    if (superseded) continue;
    if (time < now_) throw std::logic_error("an event was scheduled in the past");
    now_ = time;
    process.next_event_ = kNever;
    process.Run();
  }
  return true;
}

}  // namespace pemsim
