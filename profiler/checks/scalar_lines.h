// Gathers a scalar unit's cached accesses to global memory, so that the race check sees runs and not words.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "profiler/checks/overlap.h"
#include "sim/probe.h"

namespace pemsim {

class ScalarLines {
 public:
  // No run crosses a multiple of this.
  static constexpr uint64_t kLineBytes = 64;

  struct Run {
    ByteRange range;
    Direction direction;
    Site site;
    const std::byte* stored;  // For a write.
  };

  explicit ScalarLines(std::function<void(const Run&)> pass_on) : pass_on_(std::move(pass_on)) {}

  // The access must be aligned to its size.
  void Add(const ScalarEvent& event) {
    const uint64_t offset = event.access.base.value() % kLineBytes;
    Line& line = LineFor(Address(event.access.base.value() - offset), event.site, event.access.direction);
    line.touched |= ((uint64_t{1} << event.access.length.count()) - 1) << offset;
    if (event.access.writes()) std::memcpy(&line.stored[offset], &event.stored, event.access.length.count());
  }

  // Passes on all that it holds. That must happen before the core tells others anything, or hears from them.
  void Flush() {
    if (!used_.empty()) FlushUsed();
  }

 private:
  struct Line {
    Address address;
    uint64_t touched = 0;  // A bit for each byte.
    Site site = kNoSite;
    Direction direction = Direction::kRead;
    std::array<std::byte, kLineBytes> stored;
  };

  Line& LineFor(Address address, Site site, Direction direction);
  void FlushUsed();
  void PassOn(Line& line) const;

  std::function<void(const Run&)> pass_on_;
  std::vector<Line> lines_;
  std::vector<uint16_t> slots_;  // A direct-mapped table: 1 + an index into `lines_`, or 0.
  std::vector<uint16_t> used_;   // The slot of each line.
};

}  // namespace pemsim
