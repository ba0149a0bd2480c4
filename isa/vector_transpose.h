// The semantics of transposing within UB.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

Semantics TransposeMatrices();
Semantics TransposeBlockLists();

}  // namespace pemsim
