// A queue of tasks on a device's clock. Each starts when the one before it has ended.
#pragma once

#include <deque>
#include <memory>

#include "runtime/streams/task.h"

namespace pemsim {

class Stream {
 public:
  // The task has its place and its ticket, the time of its submission, and what the host knew then.
  void Add(std::unique_ptr<Task> task) { tasks_.push_back(std::move(task)); }

  bool idle() const { return tasks_.empty(); }
  Task& front() const { return *tasks_.front(); }
  // Of the last task that has ended: when it did, its ticket, and what it knew.
  Cycles time() const { return time_; }
  Epoch last_ticket() const { return last_ticket_; }
  const StreamClock& known() const { return known_; }

  // The rest are for a stream that is not idle.

  // When its first task can start or finish; kNever while that depends on cores, or on other streams.
  Cycles NextTime() const;
  bool WaitsForCores() const { return !has_started_ && front().NeedsCores(); }
  bool WaitsAbroad() const { return has_started_ && front().LooksAbroad() && !front().End(); }
  // Starts or finishes that task. The device's clock has reached NextTime(), and reads `now`.
  void Step(Cycles now);
  void GiveUp(const std::string& why) const {
    if (has_started_) front().GiveUp(why);
  }

 private:
  std::deque<std::unique_ptr<Task>> tasks_;
  bool has_started_ = false;
  Cycles time_;
  Epoch last_ticket_ = 0;
  StreamClock known_;
};

}  // namespace pemsim
