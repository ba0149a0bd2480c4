// The semantics of reducing each repeat. The destination's repeat stride counts one repeat's results.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

Semantics RepeatSum();

template <bool kLargest>
Semantics RepeatExtreme();

// Each group of adjacent lanes gives one result. A group with no active lane writes nothing.
enum class GroupReduction : uint8_t { kBlockSum, kBlockMax, kBlockMin, kPairSum };

template <GroupReduction kReduction>
Semantics ReduceGroups();

}  // namespace pemsim
