// The work of all streams. It runs in the order of submission, but for streams that are held up by another
// rank.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "runtime/observer.h"

namespace pemsim {

struct Work {
  StreamPlace place;
  std::function<void()> start;
  // If there is one, the stream is held from the start until this returns true.
  std::function<bool()> try_finish;
  // Makes try_finish return true. It is told why waiting is of no use.
  std::function<void(const std::string&)> give_up;
};

class WorkQueue {
 public:
  // Its users hold `lock`. `callers` counts the threads that hold it, want it or are in Await.
  WorkQueue(std::mutex& lock, std::function<int64_t()> callers) : lock_(lock), callers_(std::move(callers)) {}

  void Add(Work work);
  bool empty() const { return queue_.empty(); }
  bool Has(const std::function<bool(StreamPlace)>& is_wanted) const;

  // Runs all that can run.
  void Drain();
  // Calls `drain` until `is_done`, letting other threads in meanwhile. Gives up held work that cannot end.
  void Await(const std::function<bool()>& is_done, const std::function<void()>& drain);
  // For a caller that polls instead. Throws UserError for a bad HCCL_EXEC_TIMEOUT.
  void GiveUpIfOverdue();
  void GiveUp(const std::string& why);

 private:
  using Clock = std::chrono::steady_clock;

  void NoteChange();
  bool NobodyElseCanAct();

  std::mutex& lock_;
  std::function<int64_t()> callers_;
  std::list<Work> queue_;
  std::condition_variable changed_;
  std::map<int64_t, const std::function<bool()>*> waiters_;  // By thread id.
  std::optional<Clock::time_point> idle_since_;
  Clock::time_point next_look_;
  std::string sleepers_;
  int same_looks_ = 0;
};

}  // namespace pemsim
