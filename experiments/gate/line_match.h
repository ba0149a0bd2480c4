// Pairs the lines of two versions of a kernel by their text, so that code may move and comments may change.
#pragma once

#include <vector>

#include "experiments/trials/summary.h"

namespace pemsim {

// Either may be null. They point into the arguments of MatchLines().
struct LinePair {
  const LineCost* before;
  const LineCost* after;
  bool edited = false;
};

// Without its comments and spaces. A line with no text is known by its place.
std::string CodeOf(const LineCost& line);

// Equal code pairs first in order, then out of order. What is left between the same neighbours is an edit.
std::vector<LinePair> MatchLines(const std::vector<LineCost>& before, const std::vector<LineCost>& after);

}  // namespace pemsim
