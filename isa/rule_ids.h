// The names of the rows of rules.def. Kernels include this file, to say which rule a NOTE is about.
#pragma once

#include "encoding.h"

namespace pemsim {

enum class Rule : uint8_t {
#define RULE(id, ...) id,
#include "rules.def"
};

enum class FieldLimit : uint8_t {
#define LIMIT(id, ...) id,
#include "rules.def"
};

enum class LibraryCall : uint8_t {
#define LIBRARY_CALL(name, ...) k##name,
#include "rules.def"
};

// Its source and destination must not overlap.
constexpr uint32_t kSeparate = 1;
// On a card it overwrites the last 8 KiB of UB.
constexpr uint32_t kUsesReservedUb = 2;
// Operators that ship for cards give it one tensor as both, in spite of its page.
constexpr uint32_t kWorksInPlace = 4;

constexpr uint32_t kLibraryTraits[] = {
#define LIBRARY_CALL(name, types, traits) traits,
#include "rules.def"
};

}  // namespace pemsim
