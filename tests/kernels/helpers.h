// Shorthand for test kernels.
#pragma once

#include "kernel_operator.h"

using namespace AscendC;  // NOLINT(google-build-using-namespace): as kernels in the wild do.

template <class T = uint8_t>
__aicore__ PEMSIM_INLINE GlobalTensor<T> Global(GM_ADDR address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

// `bytes` matters only to GetSize.
template <class T = uint8_t>
__aicore__ PEMSIM_INLINE LocalTensor<T> Local(uint32_t address, TPosition position = TPosition::VECCALC,
                                              uint32_t bytes = 0) {
  return LocalTensor<uint8_t>(position, address, bytes).template ReinterpretCast<T>();
}

// Keeps the scalar unit busy.
__aicore__ PEMSIM_INLINE void Spin(uint32_t turns) {
  for (uint32_t i = 0; i < turns; ++i) asm volatile("");
}

// Runs `body` on a copy in UB of the first `bytes` of `memory`, and copies the result back.
template <class Body>
__aicore__ PEMSIM_INLINE void OnUbImage(GM_ADDR memory, uint32_t bytes, Body body) {
  DataCopy(Local(0), Global(memory), bytes);
  PipeBarrier<PIPE_ALL>();
  body();
  PipeBarrier<PIPE_ALL>();
  DataCopy(Global(memory), Local(0), bytes);
}
