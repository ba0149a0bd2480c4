// Where the units of one core book their time.
#pragma once

#include <vector>

#include "sim/probe.h"

namespace pemsim {

struct CoreAccounts {
  int32_t id;  // Its place among the launch's cores.
  const Probes& probes;
  std::vector<Counters>& sites;  // The launch's.
  bool counts_by_core = false;
  CoreCounters counters;
  std::vector<Counters> own_sites;  // If it counts by core.

  CoreKind kind() const { return counters.kind; }
  Counters& CountersOf(Site site) { return sites[Index(site)]; }

  // Where the scalar unit counts. The counters of a routine's later sites follow.
  Counters& ScalarCountersOf(Site site) {
    if (!counts_by_core) [[likely]]
      return CountersOf(site);
    own_sites.resize(sites.size());
    return own_sites[Index(site)];
  }

  void Charge(Pipe pipe, Site site, Wait cause, Cycles start, Cycles end) {
    counters.pipes[Index(pipe)][cause] += end - start;
    if (cause == Wait::kNoWork) return;
    CountersOf(site).time[cause] += end - start;
    for (Probe* probe : probes.waits) probe->OnWait({id, pipe, site, cause, start, end});
  }
};

}  // namespace pemsim
