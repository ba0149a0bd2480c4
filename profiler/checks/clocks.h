// Vector clocks: how far each pipe is known to have got.
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "profiler/checks/access_log.h"

namespace pemsim {

// For each pipe of one core, the turn up to which its instructions have ended.
struct PipeClock {
  std::array<Turn, kPipeCount> turns{};

  Turn& operator[](Pipe pipe) { return turns[Index(pipe)]; }
  Turn operator[](Pipe pipe) const { return turns[Index(pipe)]; }
  void Join(const PipeClock& other) {
    for (size_t i = 0; i < kPipeCount; ++i) turns[i] = std::max(turns[i], other.turns[i]);
  }
};

// The same for the cores that something has been heard of.
struct ChipClock {
  std::map<int32_t, PipeClock> cores;

  void Join(const ChipClock& other) {
    for (const auto& [core, clock] : other.cores) cores[core].Join(clock);
  }
  bool Covers(int32_t core, Pipe pipe, Turn turn) const {
    const auto found = cores.find(core);
    return found != cores.end() && found->second[pipe] >= turn;
  }
};

}  // namespace pemsim
