// The semantics of comparing into bits, and of selecting by them.
#pragma once

#include "isa/instruction.h"
#include "isa/vector_layout.h"

namespace pemsim {

enum class Selector : uint8_t { kBitsInUb, kRegister };

template <SecondSource kSecond>
Semantics CompareToBits();

Semantics CompareToRegister();

// kRead loads the compare register from UB; kWrite stores it.
template <Direction kDirection>
Semantics MoveCompareMask();

// With SecondSource::kNone the scalar comes from the compare register.
template <Selector kSelector, SecondSource kSecond>
Semantics Select();

}  // namespace pemsim
