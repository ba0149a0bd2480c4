// Keeps a timeline within a number of slices.
#pragma once

#include <functional>
#include <span>

#include "profiler/collect/profile.h"

namespace pemsim {

// As many cores as fit keep every slice, starting with the one that ended last. On the others, and on what
// does not fit of the first, neighbouring work is joined and waits are left out, so every pipe still shows
// when it was at work. Adds the result to `timeline`.
void ThinSlices(int64_t count, const std::function<Slice(int64_t)>& slice_at,
                std::span<const CoreCounters> cores, Cycles duration, int64_t limit, Timeline& timeline);

Timeline Thinned(const Timeline& timeline, std::span<const CoreCounters> cores, Cycles duration,
                 int64_t limit);

}  // namespace pemsim
