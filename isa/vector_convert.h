// The semantics of VCONV.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

Semantics Convert();

}  // namespace pemsim
