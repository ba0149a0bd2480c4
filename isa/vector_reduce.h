// The semantics of reducing each repeat to one result. The destination's repeat stride counts results.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

Semantics RepeatSum();

template <bool kLargest>
Semantics RepeatExtreme();

}  // namespace pemsim
