// Finds the earlier accesses to global memory that share a byte with a new one.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "profiler/checks/tile.h"

namespace pemsim {

// Tiles of like size and one pitch lie in a grid whose cells have about that size, so a search looks into a
// few cells, however many tiles there are and however many rows each has. Accesses are numbered from 0, and
// the user keeps what else it knows of them.
class AccessIndex {
 public:
  struct Touch {
    Address allocation;  // The start of the one that holds the tile.
    Tile tile;
    Direction direction;
    // Who makes it: a pipe of a core, or a stream. A source's accesses are in order, so its latest of a tile
    // stands for the earlier ones.
    uint32_t source;
  };

  struct Conflict {
    uint32_t number;
    Tile tile;
    Direction direction;
    ByteRange shared;  // The first run.
  };

  AccessIndex();
  AccessIndex(AccessIndex&&) noexcept;
  AccessIndex& operator=(AccessIndex&&) noexcept;
  ~AccessIndex();

  bool empty() const;

  // Returns the next number, or that of the access which this one repeats.
  uint32_t Add(const Touch& touch);
  // Other sources' accesses of the same bytes, where one of the two writes. The list lasts until the next
  // call.
  const std::vector<Conflict>& ConflictsWith(const Touch& touch);
  void ForEach(const std::function<void(uint32_t number, const Touch&)>& visit) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pemsim
