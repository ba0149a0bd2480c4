#include "runtime/streams/stream.h"

#include <algorithm>

namespace pemsim {

Cycles Stream::NextTime() const {
  if (has_started_) return front().End().value_or(kNever);
  return front().CanStart() ? std::max(time_, front().start) : kNever;
}

// The stream is in order before it calls the task, which may throw.
void Stream::Step(Cycles now) {
  if (!has_started_) {
    Task& task = front();
    has_started_ = true;
    task.start = task.NeedsCores() ? now : std::max(time_, task.start);
    task.known.Join(known_);
    task.known.Join(task.place, task.ticket);
    task.Start();
    return;
  }
  time_ = NextTime();
  const std::unique_ptr<Task> task = std::move(tasks_.front());
  tasks_.pop_front();
  has_started_ = false;
  last_ticket_ = task->ticket;
  known_ = task->known;
  task->Finish(time_);
}

}  // namespace pemsim
