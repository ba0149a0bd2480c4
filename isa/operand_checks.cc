#include "isa/operand_checks.h"

#include <fmt/core.h>

#include "isa/abi.h"
#include "isa/atomics.h"
#include "sim/finding.h"

namespace pemsim {

void ThrowUnsupported(const Instruction& instruction, std::string_view what) {
  throw KernelFault(FindingKind::kUnsupported,
                    fmt::format("{}: {} is not supported", instruction.info->name, what));
}

void ThrowUnsupportedTypes(const Instruction& instruction) {
  ThrowUnsupported(instruction,
                   instruction.dst_type == instruction.src_type
                       ? fmt::format("type {}", Name(instruction.dst_type))
                       : fmt::format("{} to {}", Name(instruction.src_type), Name(instruction.dst_type)));
}

void ThrowOutOfRange(const Instruction& instruction, std::string_view operand, uint64_t value,
                     uint64_t limit) {
  throw KernelFault(FindingKind::kOutOfBounds,
                    fmt::format("{}: {} is {}, but must be from 0 to {}", instruction.info->name, operand,
                                static_cast<int64_t>(value), limit));
}

void ThrowMisaligned(const Instruction& instruction, const Access& access, int64_t alignment) {
  throw KernelFault(
      FindingKind::kMisaligned,
      fmt::format("{} {} {} at byte {}, which is {} past a multiple of the {}-byte alignment it needs",
                  instruction.info->name, access.writes() ? "writes" : "reads", Name(access.space),
                  access.base.value(), access.base.value() % alignment, alignment));
}

Access AccessAt(Space space, Direction direction, uint64_t operand, int64_t length, Repetition inner,
                Repetition outer) {
  const bool bypasses = space == Space::kGm && (operand & kBypassL2Bit) != 0;
  return {space, direction, Address(bypasses ? operand & ~kBypassL2Bit : operand), Bytes(length), inner,
          outer, bypasses};
}

void AddRoute(const Instruction& instruction, Footprint& footprint, const Route& route, const Access& table) {
  if (route.from.Total() == Bytes(0) || route.to.Total() == Bytes(0)) return;
  CheckAtomic(instruction, route.to);
  for (const Access* access : {&route.from, &table, &route.to})
    AddAligned(instruction, footprint, *access, AlignmentOf(access->space));
}

void CheckUnitFlag(const Instruction& instruction, uint64_t operand) {
  if (AtMost(instruction, "unitFlag", operand, Index(UnitFlag::kHandOver)) == 1)
    ThrowUnsupported(instruction, "unitFlag 1");
}

}  // namespace pemsim
