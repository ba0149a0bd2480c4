#include "sim/event_queue.h"

#include <stdexcept>
#include <utility>

namespace pemsim {

Process::Process(EventQueue& queue, Phase phase)
    : queue_(queue),
      order_(static_cast<uint32_t>((Index(phase) << EventQueue::kIndexBits) | queue.processes_.size())) {
  queue.Add(*this);
}

void EventQueue::Add(Process& process) {
  if (processes_.size() >> kIndexBits != 0) throw std::length_error("too many processes");
  processes_.push_back(&process);
  const size_t room = events_.size() / 2;
  if (processes_.size() <= room) return;
  const std::vector<uint64_t> before = std::exchange(events_, std::vector(4 * room, kNoEvent));
  for (size_t index = 0; index < room; ++index) {
    if (before[room + index] != kNoEvent) Set(index, before[room + index]);
  }
}

bool EventQueue::RunUntil(Cycles limit) {
  while (events_[1] != kNoEvent) {
    const Cycles time = TimeOf(events_[1]);
    if (time > limit) return false;
    if (time < now_) throw std::logic_error("an event was scheduled in the past");
    const size_t index = IndexOf(events_[1]);
    Set(index, kNoEvent);
    now_ = time;
    processes_[index]->next_event_ = kNever;
    processes_[index]->Run();
  }
  return true;
}

}  // namespace pemsim
