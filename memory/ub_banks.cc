#include "memory/ub_banks.h"

#include <algorithm>

namespace pemsim {

void BankUse::Add(Address block) {
  constexpr uint64_t kBlockBytes = 32;
  const uint64_t group = (block.value() / kBlockBytes) & (groups_ - 1);
  if (in_group_[group] != 0 && std::count(blocks_.begin(), blocks_.begin() + block_count_, block) != 0)
    return;
  blocks_.at(block_count_++) = block;
  deepest_ = std::max<int64_t>(deepest_, ++in_group_[group]);
  const uint32_t tier = static_cast<uint32_t>(block.value()) / static_cast<uint32_t>(bytes_per_tier_);
  banks_[(tier * groups_ + group) % banks_.size()] = true;
}

}  // namespace pemsim
