// Filling global memory, through a piece of free UB.
#pragma once

#include "../ascendc/copy.h"
#include "strided.h"

namespace pemsim::library {

// It waits for its copies, so that the UB is free again on return.
template <class T>
PEMSIM_INLINE void FillGlobal(const Scratch& given, const AscendC::GlobalTensor<T>& dst, uint64_t count,
                              T value) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4,
                "filling global memory supports only 16-bit and 32-bit types");
  constexpr uint32_t kMostBytes = 16 * 1024;
  if (count == 0) return;
  const uint32_t wanted = BytesOf<T>(count) < kMostBytes ? WholeBlocks(BytesOf<T>(count)) : kMostBytes;
  const bool unused = next_address[static_cast<int>(Hardware::UB)] == 0;
  const Scratch scratch = given.Claim(unused ? wanted : kBlock, wanted);
  const uint32_t step = ElementsIn<T>(scratch.bytes);
  Run<Opcode::kVdup, Word<T>>({scratch.address, 0, BitsOf(value)}, step);
  Handover<HardEvent::V_MTE3>();
  for (uint64_t first = 0; first < count; first += step) {
    const uint32_t bytes = BytesOf<T>(count - first < step ? static_cast<uint32_t>(count - first) : step);
    DataCopyPad(dst[first], TensorAt<T>(scratch.address), AscendC::DataCopyExtParams(1, bytes, 0, 0, 0));
  }
  Handover<HardEvent::MTE3_V>();
}

}  // namespace pemsim::library

namespace AscendC {

// The last two are older names.
#define PEMSIM_FILL(Name)                                                                                    \
  template <class T>                                                                                         \
  PEMSIM_INLINE void Name(const GlobalTensor<T>& gmWorkspaceAddr, uint64_t size, pemsim::Given<T> value = 0) \
      PEMSIM_LIBRARY_BODY(, library::FillGlobal<T>(scratch, gmWorkspaceAddr, size, value))
PEMSIM_FILL(Fill)
PEMSIM_FILL(InitGlobalMemory)
PEMSIM_FILL(InitOutput)
#undef PEMSIM_FILL

}  // namespace AscendC
