// Makes later writes to global memory combine with what is there.
#pragma once

#include "common.h"

namespace AscendC {

template <class T>
PEMSIM_INLINE void SetAtomicType() {
  pemsim::SetControl<pemsim::Control::kAtomicType>(static_cast<uint64_t>(pemsim::TypeOf<T>()));
}

#define PEMSIM_ATOMIC(Which)                                                                                \
  template <class T>                                                                                        \
  PEMSIM_INLINE void SetAtomic##Which() {                                                                   \
    SetAtomicType<T>();                                                                                     \
    pemsim::SetControl<pemsim::Control::kAtomicOperation>(static_cast<uint64_t>(pemsim::Atomic::k##Which)); \
  }
PEMSIM_ATOMIC(Add)
PEMSIM_ATOMIC(Max)
PEMSIM_ATOMIC(Min)
#undef PEMSIM_ATOMIC

PEMSIM_INLINE void DisableDmaAtomic() {
  pemsim::SetControl<pemsim::Control::kAtomicOperation>(static_cast<uint64_t>(pemsim::Atomic::kOff));
}
PEMSIM_INLINE void SetAtomicNone() { DisableDmaAtomic(); }

}  // namespace AscendC
