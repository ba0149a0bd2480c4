// Seeded damage to valid input, which gets further into a reader than noise does.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <string>

namespace pemsim {

class Mutator {
 public:
  explicit Mutator(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t limit) { return limit == 0 ? 0 : random_() % limit; }

  template <class Items>
  auto Among(const Items& items) {
    return items[Below(items.size())];
  }

  // Mostly small, and otherwise at an edge of some width.
  uint64_t Number() {
    const uint64_t power = uint64_t{1} << Below(64);
    return Among(std::array{Below(4), Below(70), 32 * Below(4096), power, power - 1, -power, random_()});
  }

  // Overwrites a few numbers, and keeps the length.
  void Overwrite(std::string& bytes) {
    for (uint64_t i = 0, count = 1 + Below(6); i < count; ++i) {
      const size_t width = size_t{1} << Below(4);
      const uint64_t number = Number();
      if (bytes.size() >= width) std::memcpy(&bytes[Below(bytes.size() / width) * width], &number, width);
    }
  }

  // Cuts, repeats and moves pieces.
  void Splice(std::string& bytes) {
    for (uint64_t i = 0, count = 1 + Below(4); i < count; ++i) {
      const size_t from = Below(bytes.size());
      const std::string piece = bytes.substr(from, 1 + Below(24));
      if (Below(2) == 0) bytes.erase(from, Below(20) == 0 ? std::string::npos : piece.size());
      if (Below(2) == 0) bytes.insert(Below(bytes.size()), piece);
    }
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace pemsim
