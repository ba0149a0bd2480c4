// Writes to global memory that combine with what is there.
#pragma once

#include <cstddef>
#include <vector>

#include "isa/instruction.h"

namespace pemsim {

inline bool IsAtomic(const Instruction& instruction, const Access& to) {
  return to.space == Space::kGm && instruction.control[Control::kAtomicOperation] != Index(Atomic::kOff);
}

// Throws KernelFault if the atomic registers hold something that the chip lacks.
void CheckAtomic(const Instruction& instruction, const Access& to);

// Call the first before the write and the second after it.
std::vector<std::byte> SavePieces(const Access& to, const Machine& machine);
void CombinePieces(const Instruction& instruction, const Access& to, const Machine& machine,
                   const std::vector<std::byte>& saved);

}  // namespace pemsim
