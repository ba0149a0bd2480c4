// The flags by which MMAD and the fixpipe hand L0C to each other, one fractal at a time.
#pragma once

#include <optional>
#include <vector>

#include "cores/sync/flags.h"

namespace pemsim {

// kOff for every instruction but those two.
UnitFlag UnitFlagOf(const Instruction& instruction);

// A fractal is either the writer's or the reader's. `access` is an instruction's access to L0C.
class UnitFlags {
 public:
  // When an access that lasts `duration` can start, so that it trails the other pipe and ends after it.
  // Empty while the other pipe still holds one of its fractals.
  std::optional<ReadyTime> Start(const Access& access, Cycles duration);

  // Gives the fractals to the other pipe.
  void Hand(const Access& access, Cycles start, const ReadyTime& end);

  void Clear() { *this = {}; }

 private:
  struct Fractal {
    bool readable = false;
    Cycles start;  // Of the instruction that last handed it over.
    ReadyTime end;
  };

  struct Question {
    Address base;
    Bytes span;
    Bytes total;
    Direction direction = Direction::kRead;
    Cycles duration;

    bool operator==(const Question&) const = default;
  };

  template <class Visit>
  void ForEach(const Access& access, Visit visit);

  std::vector<Fractal> fractals_;
  Question asked_;  // Since the last hand-over.
  std::optional<ReadyTime> answer_;
};

}  // namespace pemsim
