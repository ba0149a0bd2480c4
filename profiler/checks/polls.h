// Tells a loop that polls global memory from one that only reads it again.
#pragma once

#include <set>
#include <vector>

#include "profiler/checks/clocks.h"
#include "profiler/checks/tile.h"

namespace pemsim {

// A site polls if it fetches the same bytes to the same place again, after the scalar unit has looked at what
// the last fetch brought, and the core has moved no other data meanwhile.
class Polls {
 public:
  struct Fetch {
    Site site;
    Tile tile;
    Address destination;
    Pipe pipe;
    Epoch epoch;  // For a load, the flushes so far: without one, it only finds the last load's line.
    bool was_examined = false;
  };

  // What the cores of a launch have been seen to do.
  struct Sites {
    std::set<Site> examined;
    std::set<Site> polling;
  };

  explicit Polls(Sites& sites) : sites_(sites) {}

  // A small copy into UB, or a load that may go past the data cache.
  void OnFetch(const Fetch& fetch);
  void OnOtherTraffic() {
    fetches_.clear();
    awaits_look_ = false;
  }

  bool awaits_look() const { return awaits_look_; }
  // The scalar unit reads UB or a vector result. Returns the copies that it has waited for since the last
  // time.
  std::vector<Fetch> OnLook(const PipeClock& known);

 private:
  Sites& sites_;
  std::vector<Fetch> fetches_;
  bool awaits_look_ = false;
};

}  // namespace pemsim
