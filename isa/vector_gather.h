// The semantics of copying, spreading and picking elements within UB.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

Semantics MaskedCopy();
Semantics CountUp();
Semantics SpreadToBlocks();
Semantics Compress();

// Their offsets are data, so the footprint's source is the extent that the argument gives.
Semantics GatherElements();
Semantics GatherBlocks();

}  // namespace pemsim
