#include "runtime/streams/host_threads.h"

#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "runtime/host_limits.h"

namespace pemsim {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks(50);
constexpr int kLooksToBeSure = 4;

// Empty unless the thread sleeps until another wakes it, as in a join. The text changes whenever it has run.
std::string SleepOf(const std::filesystem::path& task) {
  int64_t call = -1;
  std::array<uint64_t, 4> arguments{};
  std::ifstream state(task / "syscall");
  state >> call >> std::hex >> arguments[0] >> arguments[1] >> arguments[2] >> arguments[3];
  const uint64_t operation = arguments[1] & FUTEX_CMD_MASK;
  const bool waits = call == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
  if (!state || !waits || arguments[3] != 0) return "";
  std::string switches = task.filename();
  std::ifstream status(task / "status");
  for (std::string line; std::getline(status, line);) {
    if (line.find("ctxt_switches") != std::string::npos) switches += line;
  }
  return switches;
}

}  // namespace

void HostThreads::NoteChange() {
  idle_since_.reset();
  same_looks_ = 0;
  if (!waiters_.empty()) changed_.notify_all();
}

void HostThreads::GiveUpIfOverdue() {
  const std::chrono::seconds patience = CollectiveTimeout();
  if (!idle_since_) idle_since_ = Clock::now();
  if (Clock::now() - *idle_since_ > patience)
    give_up_(fmt::format("no work has been queued for {} s (HCCL_EXEC_TIMEOUT)", patience.count()));
}

// A thread that computes, or sleeps for a set time, may still make the missing call.
bool HostThreads::NobodyElseCanAct() {
  if (Clock::now() < next_look_) return false;
  next_look_ = Clock::now() + kBetweenLooks;
  std::error_code unreadable;
  std::string sleepers;
  bool all_sleep = std::ranges::none_of(waiters_, [](const auto& waiter) { return (*waiter.second)(); });
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unreadable)) {
    if (waiters_.contains(std::stoll(task.path().filename()))) continue;
    const std::string sleep = SleepOf(task);
    all_sleep = all_sleep && !sleep.empty();
    sleepers += sleep;
  }
  all_sleep = all_sleep && !unreadable && callers_() == std::ssize(waiters_);
  same_looks_ = all_sleep && std::exchange(sleepers_, sleepers) == sleepers ? same_looks_ + 1 : 0;
  return same_looks_ >= kLooksToBeSure;
}

void HostThreads::Await(const std::function<bool()>& is_done, const std::function<void()>& run) {
  for (run(); !is_done(); run()) {
    GiveUpIfOverdue();
    const auto waiter = waiters_.emplace(gettid(), &is_done).first;
    if (NobodyElseCanAct()) give_up_("every thread of the process is waiting");
    std::unique_lock lock(lock_, std::adopt_lock);
    changed_.wait_for(lock, kBetweenLooks);
    lock.release();  // NOLINT(bugprone-unused-return-value): the caller still holds it.
    waiters_.erase(waiter);
  }
}

}  // namespace pemsim
