// Checks that instructions make of their operands while planning. Each throws KernelFault.
#pragma once

#include <string_view>

#include "isa/instruction.h"

namespace pemsim {

[[noreturn]] void ThrowUnsupported(const Instruction& instruction, std::string_view what);
[[noreturn]] void ThrowUnsupportedTypes(const Instruction& instruction);
[[noreturn]] void ThrowOutOfRange(const Instruction& instruction, std::string_view operand, uint64_t value,
                                  uint64_t limit);
[[noreturn]] void ThrowMisaligned(const Instruction& instruction, const Access& access, int64_t alignment);

// `operand` is the name that Ascend C gives it. Bounding every count and stride keeps spans from overflowing.
inline int64_t AtMost(const Instruction& instruction, std::string_view operand, uint64_t value,
                      uint64_t limit) {
  if (value > limit) ThrowOutOfRange(instruction, operand, value, limit);
  return static_cast<int64_t>(value);
}

// Adds the access unless it is empty, checking that it starts at a multiple of `alignment`.
inline void AddAligned(const Instruction& instruction, Footprint& footprint, const Access& access,
                       int64_t alignment) {
  if (access.Total() > Bytes(0) && (access.base.value() & (alignment - 1)) != 0) {
    ThrowMisaligned(instruction, access, alignment);
  }
  footprint.Add(access);
}

// An access that starts at an address operand.
Access AccessAt(Space space, Direction direction, uint64_t operand, int64_t length, Repetition inner = {},
                Repetition outer = {});

inline Access Approximate(Access access, bool is_approximate = true) {
  access.approximate = is_approximate;
  return access;
}

// What a transfer's addresses in `space` must be multiples of.
constexpr int64_t AlignmentOf(Space space) {
  return std::array<int64_t, kSpaceCount>{1, 32, 32, 512, 512, 64, 64, 128}[Index(space)];
}

// The two ends of a transfer.
struct Route {
  Access from;
  Access to;
};

// Adds both ends, and between them a table that is read on the way, unless either end is empty.
void AddRoute(const Instruction& instruction, Footprint& footprint, const Route& route,
              const Access& table = {});

void CheckUnitFlag(const Instruction& instruction, uint64_t operand);

}  // namespace pemsim
