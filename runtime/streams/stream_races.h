// Finds races between streams, and between the host and a stream.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "profiler/checks/access_index.h"
#include "runtime/streams/host_stack.h"
#include "runtime/streams/task.h"
#include "sim/counters.h"
#include "sim/names.h"

namespace pemsim {

// What a finding says of a task, or of a call that the host carries out itself.
struct Origin {
  std::string name;  // Of the call, or of the kernel.
  HostStack stack;
  StreamPlace place;
  Epoch ticket = 0;
  bool frees = false;
  // For a launch: the fingerprint of its bundle, and its sites that touch global memory, with their callers.
  std::string module;
  std::map<Site, SiteOrigin> sites;
};

struct StreamRace {
  struct Side {
    std::shared_ptr<const Origin> origin;
    Site site = kNoSite;  // In a kernel.
    bool writes = false;
    bool atomic = false;
  };

  // In the order of submission.
  Side earlier;
  Side later;
  ByteRange shared;
};

// Each task is checked as it ends, against those that have ended and that it does not know of.
class StreamRaces {
 public:
  // `report` is called once for each pair of tasks that race.
  explicit StreamRaces(std::function<void(const StreamRace&)> report) : report_(std::move(report)) {}

  struct Access {
    AccessIndex::Touch touch;  // Its source is not used.
    Site site = kNoSite;
    bool atomic = false;
  };

  // Whether a task that knows `known` can race with any that has been kept.
  bool HasUnknown(const StreamClock& known) const;
  // It is kept if a later task may not know of it.
  void Check(const std::shared_ptr<const Origin>& origin, const StreamClock& known,
             const std::vector<Access>& accesses, bool keeps);
  // For when the host knows that every task has ended.
  void Clear();

 private:
  struct Source {
    uint32_t number;
    Epoch last_kept = 0;
  };

  std::function<void(const StreamRace&)> report_;
  AccessIndex index_;
  std::deque<StreamRace::Side> kept_;  // By their numbers in the index.
  std::map<StreamPlace, Source> sources_;
};

}  // namespace pemsim
