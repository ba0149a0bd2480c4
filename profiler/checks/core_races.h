// Finds races in global memory between cores. It keeps every distinct access of the launch.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "profiler/checks/context.h"
#include "profiler/checks/core_order.h"

namespace pemsim {

// Cores also wait for each other by polling memory. A small read that meets a small write learns what the
// writer had ended, and is no race if its instruction is seen to poll or the library has declared the words.
class CoreRaces {
 public:
  explicit CoreRaces(size_t cores) : histories_(cores) {}

  void OnAccess(const CheckedCore& core, CoreOrder& order, const LoggedAccess& access, bool uncached = false);
  void OnFlush(int32_t core) { histories_[core].flushed = true; }
  void DeclareSignals(const ByteRange& range) { signals_.emplace(range.begin, range.end); }
  // Call it before the core passes on what it knows.
  void FinishPoll(int32_t core, CoreOrder& order);

  void AddFindings(std::vector<Finding>& findings) const;
  // Whether any two cores met unordered, races and polling alike.
  bool met() const { return met_; }

 private:
  struct Entry {
    int32_t core;
    int64_t block;
    LoggedAccess logged;
    bool uncached;
    bool after_flush;
    std::shared_ptr<const ChipClock> released;  // For a write that is small enough to be a signal.
  };

  struct History {
    Site last_site = kNoSite;
    Address last_address;
    bool flushed = false;
    std::optional<LoggedAccess> poll;     // A copy into UB that the scalar unit has not waited for yet.
    std::array<Entry*, 2> last_scalar{};  // By Direction.
  };

  struct Candidate {
    Finding finding;
    Site reader;
  };

  using Key = std::tuple<Address, int32_t, Pipe, Bytes, Bytes, Bytes, bool>;
  // By the bit width of the span, so that a search need not start far below its range.
  using Entries = std::map<int, std::map<Key, Entry>>;

  template <class Visit>
  void ForEachUnordered(const Entries& entries, int32_t core, const CoreOrder& order,
                        const LoggedAccess& access, Visit visit) const;
  void Acquire(int32_t core, CoreOrder& order, const LoggedAccess& read);
  void Suspect(const CheckedCore& core, const Entry& earlier, const Entry& later, const ByteRange& shared);
  void Keep(const Entry& entry);

  std::vector<History> histories_;
  std::array<Entries, 2> entries_;  // By Direction.
  std::set<std::pair<Address, Address>> signals_;
  std::set<Site> polling_;
  std::map<std::pair<Site, Site>, Candidate> candidates_;
  bool met_ = false;
};

}  // namespace pemsim
