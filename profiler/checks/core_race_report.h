// Words the races between cores, with the remedy that fits each.
#pragma once

#include <map>

#include "profiler/checks/context.h"
#include "profiler/checks/polls.h"

namespace pemsim {

// What is kept of a core's access to global memory, besides its bytes.
struct CoreAccess {
  Epoch epoch = 0;  // Of a cached store, that of its flush.
  Epoch issued = 0;
  InstructionId id = InstructionId::kNone;  // Of a transfer.
  Site site = kNoSite;
  int32_t block = 0;
  uint32_t message = 0;  // 1 + its number among the core's, for a write that is small enough to be a signal.
  uint32_t stored = 0;   // 1 + where the bytes of a scalar store are kept.
  int16_t core = 0;
  Pipe pipe = Pipe::kScalar;
  Direction direction = Direction::kRead;
  bool atomic = false;
  bool uncached = false;
  bool is_duplicated = false;  // Another core writes its bytes too, unordered, and their values are compared.
  bool in_cache = false;       // A scalar store that has not been flushed.

  bool writes() const { return direction == Direction::kWrite; }
};

struct CoreRace {
  CoreAccess earlier;
  CoreAccess later;
  ByteRange shared;
  CoreProgress heard;           // What the later core knew of the earlier.
  bool may_be_poll = false;     // The later is a small read of nothing but the earlier's bytes.
  bool values_unknown = false;  // Both write, and may write the same.
};

class CoreRaceReport {
 public:
  void Add(const CoreRace& race);
  // Counts one more if the two sites are already known to write different values.
  bool CountAgain(Site a, Site b);
  void AddFindings(const LaunchEvent& launch, const Polls::Sites& polls,
                   std::vector<Finding>& findings) const;

 private:
  struct Counted {
    CoreRace race;
    int64_t count = 0;
  };

  // Timing decides which of a pair comes first, so both orders make one finding.
  std::map<std::pair<Site, Site>, Counted> races_;
};

}  // namespace pemsim
