// The kernel calls that do nothing here. Their table gives the reasons.
#pragma once

#include "tensor.h"

// NOLINTBEGIN(bugprone-macro-parentheses,readability-named-parameter)
namespace AscendC {
#define PEMSIM_ASCENDC(head, name, parameters, reason) \
  head PEMSIM_INLINE void name parameters {}
#include "pemsim/no_effect.def"
}  // namespace AscendC

#define PEMSIM_INTRINSIC(name, parameters, reason) \
  PEMSIM_INLINE void name parameters {}
#include "pemsim/no_effect.def"
// NOLINTEND(bugprone-macro-parentheses,readability-named-parameter)

#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
