#include "profiler/checks/scalar_lines.h"

#include <bit>

namespace pemsim {
namespace {

constexpr size_t kSlots = 2048;

}  // namespace

// A line's loads have one slot, and its stores another. They are put down to the first site that came.
ScalarLines::Line& ScalarLines::LineFor(Address address, Site site, Direction direction) {
  if (slots_.empty()) slots_.resize(kSlots);
  const uint64_t number = address.value() / kLineBytes;
  const size_t slot = ((number ^ number >> 10) * 2 + Index(direction)) % kSlots;
  if (slots_[slot] == 0) {
    lines_.emplace_back();
    used_.push_back(slot);
    slots_[slot] = lines_.size();
  }
  Line& line = lines_[slots_[slot] - 1];
  if (line.address != address) {
    PassOn(line);
    line = {address, 0, site, direction};
  }
  return line;
}

void ScalarLines::PassOn(Line& line) const {
  while (line.touched != 0) {
    const int first = std::countr_zero(line.touched);
    const int end = first + std::countr_one(line.touched >> first);
    pass_on_({{line.address + Bytes(first), line.address + Bytes(end)},
              line.direction,
              line.site,
              &line.stored[first]});
    line.touched = end == kLineBytes ? 0 : line.touched >> end << end;
  }
}

void ScalarLines::FlushUsed() {
  // Stores go first, so that a load of them is known for one.
  for (const Direction direction : {Direction::kWrite, Direction::kRead}) {
    for (Line& line : lines_) {
      if (line.direction == direction) PassOn(line);
    }
  }
  for (const uint16_t slot : used_) slots_[slot] = 0;
  lines_.clear();
  used_.clear();
}

}  // namespace pemsim
