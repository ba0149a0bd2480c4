// How a call has its operands checked against isa/rules.def. The simulator does the checking, so it takes no
// cycles.
#pragma once

#include "common.h"

namespace pemsim {

// What the operands mean is in profiler/checks/call_rules.cc.
template <Rule kRule, class... Operands>
PEMSIM_INLINE void Require(Operands... operands) {
  Note<NoteKind::kRule, static_cast<uint32_t>(kRule)>(operands...);
}

template <FieldLimit kLimit>
PEMSIM_INLINE void RequireWithin(int64_t value) {
  Note<NoteKind::kLimit, static_cast<uint32_t>(kLimit)>(value);
}

// Only a position that the compiler knows is checked, since loading one would cost cycles.
template <Hardware kWanted>
PEMSIM_INLINE void RequireIn(Hardware found) {
  // A tensor that a library fills in by hand often has no position, which reads as GM.
  if (__builtin_constant_p(found) && found != kWanted && found != Hardware::GM)
    Require<Rule::kPosition>(static_cast<uint64_t>(found), static_cast<uint64_t>(kWanted));
}

[[gnu::error("this call needs the 8 KiB of UB that --cce-disable-asc-reserved-ubuf gives up")]] void
RefuseReservedUb();

// On a card, the call that follows overwrites the last 8 KiB of UB.
PEMSIM_INLINE void UseReservedUb() {
#ifdef __PEMSIM_NO_RESERVED_UB__
  RefuseReservedUb();
#endif
  Note<NoteKind::kReservedUb>();
}

// The same in an expression, whose value is `operand`.
PEMSIM_INLINE uint64_t UsingReservedUb(uint64_t operand) {
  UseReservedUb();
  return operand;
}

}  // namespace pemsim
