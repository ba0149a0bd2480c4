// Happens-before: how far each of several agents is known to have got. Agents are cores, or streams.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace pemsim {

// Numbers an agent's actions in order, from 1.
using Epoch = uint64_t;

inline void JoinInto(Epoch& known, Epoch other) { known = std::max(known, other); }

// It holds only the agents that something has been heard of. `Progress` needs a JoinInto.
template <class Agent, class Progress>
class VectorClock {
 public:
  // Null if nothing has been heard of it.
  const Progress* Find(const Agent& agent) const {
    const auto found = std::ranges::lower_bound(agents_, agent, {}, &Row::first);
    return found != agents_.end() && found->first == agent ? &found->second : nullptr;
  }

  void Join(const Agent& agent, const Progress& progress) {
    JoinAt(std::ranges::lower_bound(agents_, agent, {}, &Row::first), {agent, progress});
  }

  void Join(const VectorClock& other) {
    auto at = agents_.begin();
    for (const Row& row : other.agents_) {
      while (at != agents_.end() && at->first < row.first) ++at;
      at = JoinAt(at, row);
    }
  }

 private:
  using Row = std::pair<Agent, Progress>;
  using Iterator = typename std::vector<Row>::iterator;

  Iterator JoinAt(Iterator at, const Row& row) {
    if (at == agents_.end() || at->first != row.first) return agents_.insert(at, row);
    JoinInto(at->second, row.second);
    return at;
  }

  std::vector<Row> agents_;  // Sorted.
};

}  // namespace pemsim
