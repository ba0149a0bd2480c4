// A process's calls of the runtime, and the ranges that it names, on a simulated clock. Host code takes no
// simulated time, so the clock moves by each launch, and by a nominal time for each call.
#pragma once

#include <map>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "profiler/collect/profile.h"

namespace pemsim {

struct HostRecord {
  std::vector<HostRange> ranges;
  bool truncated = false;  // The log has just become full, and will take no more.
};

class HostLog {
 public:
  static constexpr Cycles kCallTime{200};

  // Ranges nest within a thread. Closing with none open does nothing.
  void Open(std::string_view name);
  void Close();
  // What the program has named. Its process and thread are filled in.
  void AddNamed(HostRange range);

  Cycles now() const { return now_; }
  void Advance(Cycles time) { now_ += time; }

  HostRecord TakeClosed() { return std::exchange(closed_, {}); }

 private:
  static constexpr int64_t kMaxRanges = 100'000;

  struct Thread {
    int32_t number;
    std::vector<HostRange> open;
  };

  Thread& ThisThread();
  void Keep(HostRange range, int64_t& count);

  Cycles now_;
  int64_t process_ = 0;
  int64_t calls_ = 0;
  int64_t named_ = 0;
  std::map<std::thread::id, Thread> threads_;
  HostRecord closed_;
};

}  // namespace pemsim
