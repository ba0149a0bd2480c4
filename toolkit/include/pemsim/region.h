// Named regions of a kernel. They nest, appear in the report and the timeline, and take no simulated time.
#pragma once

#include "emit.h"

namespace pemsim {

// The eight bytes of a name from kAt on, filled with zeros. For a literal, the compiler works this out.
template <unsigned kAt, unsigned kSize>
PEMSIM_INLINE uint64_t NameWord([[maybe_unused]] const char (&name)[kSize]) {
  uint64_t word = 0;
  if constexpr (kAt < kSize) __builtin_memcpy(&word, name + kAt, kSize - kAt < 8 ? kSize - kAt : 8);
  return word;
}

// `name` is a string literal. It travels in the notes themselves, so that it moves none of the kernel's data.
template <unsigned kAt = 0, unsigned kSize>
PEMSIM_INLINE void BeginRegion(const char (&name)[kSize]) {
  constexpr bool kIsLast = kSize <= kAt + 32;
  Note<kIsLast ? NoteKind::kRegionBegin : NoteKind::kRegionName>(
      NameWord<kAt>(name), NameWord<kAt + 8>(name), NameWord<kAt + 16>(name), NameWord<kAt + 24>(name));
  if constexpr (!kIsLast) BeginRegion<kAt + 32>(name);
}

// Ends the innermost one. The end of a block ends all that are left.
PEMSIM_INLINE void EndRegion() { Note<NoteKind::kRegionEnd>(); }

class ScopedRegion {
 public:
  template <unsigned kSize>
  PEMSIM_INLINE explicit ScopedRegion(const char (&name)[kSize]) {
    BeginRegion(name);
  }
  ScopedRegion(const ScopedRegion&) = delete;
  ScopedRegion& operator=(const ScopedRegion&) = delete;
  PEMSIM_INLINE ~ScopedRegion() { EndRegion(); }
};

}  // namespace pemsim

#define PEMSIM_REGION_VARIABLE(number) PEMSIM_REGION_JOIN(pemsim_region_, number)
#define PEMSIM_REGION_JOIN(prefix, number) prefix##number
// Names the rest of the enclosing scope.
#define PEMSIM_REGION(name) const ::pemsim::ScopedRegion PEMSIM_REGION_VARIABLE(__COUNTER__)(name)
