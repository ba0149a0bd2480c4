// Collisions in UB's banks within one repeat of a vector instruction.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "config/chip.h"

namespace pemsim {

// The 32-byte blocks that one repeat reads, or writes.
class BankUse {
 public:
  explicit BankUse(const Chip& chip)
      : groups_(chip.ub_bank_groups),
        bytes_per_tier_(DivideUp(chip.ub_size.count(), chip.ub_banks / groups_)) {}

  // A block that several lanes or operands share is fetched once.
  void Add(Address block);

  // A group serves one read and one write in a cycle.
  int64_t CyclesNeeded() const { return deepest_; }
  bool SharesBankWith(const BankUse& other) const { return (banks_ & other.banks_).any(); }

 private:
  int64_t groups_;
  int64_t bytes_per_tier_;  // Each group has one bank in each tier.
  std::array<Address, 24> blocks_;
  int64_t block_count_ = 0;
  std::array<uint8_t, 64> in_group_{};
  std::bitset<256> banks_;
  int64_t deepest_ = 0;
};

// The cycles that a repeat needs. Its write may slip to the next repeat, so it only costs a cycle when it
// collides with the reads of both.
inline int64_t BankCycles(const BankUse& reads, const BankUse& next_reads, const BankUse& writes) {
  const bool collides = writes.SharesBankWith(reads) && writes.SharesBankWith(next_reads);
  return std::max(reads.CyclesNeeded() + (collides ? 1 : 0), writes.CyclesNeeded());
}

}  // namespace pemsim
