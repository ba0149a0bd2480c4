// Independent pieces of work on several threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pemsim {

// Those that this process may use.
int64_t Processors();

class BackgroundWork;

// Threads that take on the background work of one owner, oldest first. They start when there is some, and
// stay for the next: a new thread may wait milliseconds behind its parent before the system moves it.
class Helpers {
 public:
  explicit Helpers(size_t count = 0) : count_(count) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  ~Helpers() { Dismiss(); }

  size_t count() const { return count_; }
  void set_count(size_t count) { count_ = count; }

  // Ends the threads, until there is new work.
  void Dismiss();

 private:
  friend class BackgroundWork;

  void Offer(BackgroundWork& work);
  // Returns once no helper is at it.
  void Withdraw(BackgroundWork& work);
  void Serve();

  size_t count_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_left_;
  std::vector<BackgroundWork*> offered_;
  bool are_dismissed_ = false;
  std::vector<std::thread> threads_;
};

// Calls `work` with each index below `count`, starting them in order, while its owner does something else. If
// a call throws, no more are started.
class BackgroundWork {
 public:
  // With no helpers, nothing is done until the owner asks.
  BackgroundWork(size_t count, Helpers& helpers, std::function<void(size_t)> work);
  BackgroundWork(const BackgroundWork&) = delete;
  BackgroundWork& operator=(const BackgroundWork&) = delete;
  ~BackgroundWork() { helpers_.Withdraw(*this); }

  // Does that piece now, or waits for whoever has begun it.
  void Await(size_t index);
  // Joins in until all are done, and passes on the exception of the lowest index.
  void Finish();

 private:
  friend class Helpers;

  struct Piece {
    std::atomic_flag is_taken;
    std::atomic_flag is_done;
    std::exception_ptr failure;
  };

  void Try(size_t index);
  void TakeTurns();

  Helpers& helpers_;
  std::function<void(size_t)> work_;
  std::vector<Piece> pieces_;
  std::atomic<size_t> next_ = 0;
  size_t helpers_at_it_ = 0;  // Under their mutex.
};

// The same at once, on at most `jobs` threads; with 0, one for each processor.
void InParallel(size_t count, int64_t jobs, const std::function<void(size_t)>& work);

}  // namespace pemsim
