// Lets threads of the host wait for each other's ranks, and notices when none is left to make the missing
// call.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace pemsim {

class HostThreads {
 public:
  // Its users hold `lock`. `callers` counts the threads that hold it, want it or are in Await. `give_up` ends
  // the collectives that lack a rank, and is told why.
  HostThreads(std::mutex& lock, std::function<int64_t()> callers,
              std::function<void(const std::string&)> give_up)
      : lock_(lock), callers_(std::move(callers)), give_up_(std::move(give_up)) {}

  // Work has been queued, or has run.
  void NoteChange();
  // Calls `run` until `is_done`, letting other threads in meanwhile.
  void Await(const std::function<bool()>& is_done, const std::function<void()>& run);
  // For a caller that polls instead. Throws UserError for a bad HCCL_EXEC_TIMEOUT.
  void GiveUpIfOverdue();

 private:
  using Clock = std::chrono::steady_clock;

  bool NobodyElseCanAct();

  std::mutex& lock_;
  std::function<int64_t()> callers_;
  std::function<void(const std::string&)> give_up_;
  std::condition_variable changed_;
  std::map<int64_t, const std::function<bool()>*> waiters_;  // By thread id.
  std::optional<Clock::time_point> idle_since_;
  Clock::time_point next_look_;
  std::string sleepers_;
  int same_looks_ = 0;
};

}  // namespace pemsim
