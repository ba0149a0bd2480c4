// The semantics of sorting records of a score and an index, highest score first. Ties keep their order.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

inline constexpr int64_t kSortRecordBytes = 8;

Semantics SortRuns();
Semantics MergeRuns();

}  // namespace pemsim
