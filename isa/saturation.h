// What the saturation mode applies to.
#pragma once

#include "isa/instruction.h"

namespace pemsim {

constexpr bool IsInteger(DataType type) { return type > DataType::kNone && type < DataType::kF16; }

// Whether its results stop at the largest number of their type, with 0 for NaN.
inline bool Saturates(const Instruction& instruction) {
  using enum Opcode;
  if (instruction.control[Control::kSaturates] == 0) return false;
  switch (instruction.info->opcode) {
    case kVadd:
    case kVsub:
    case kVmul:
    case kVadds:
    case kVmuls:
    case kVaddRelu:
    case kVsubRelu:
      return instruction.dst_type != DataType::kF32;
    case kMmad:
      return instruction.dst_type == DataType::kF32;
    // These only move bits.
    case kVdup:
    case kVcopy:
    case kVsel:
    case kVselScalar:
    case kVselRegister:
    case kVselRegisterScalar:
    case kVgather:
      return false;
    default:
      const bool computes =
          instruction.info->semantics.layout != nullptr || instruction.info->pipe == Pipe::kFixpipe;
      return computes && (instruction.dst_type == DataType::kF16 || instruction.dst_type == DataType::kBf16);
  }
}

}  // namespace pemsim
