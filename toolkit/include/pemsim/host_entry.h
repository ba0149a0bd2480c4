// What the driver's rewriting of kernels and launches calls in the host pass.
#pragma once

#include "isa/abi.h"
#include "launch.h"

namespace pemsim {

// `<<<blocks, anything, stream>>>`.
inline void Configure(long blocks) { pemsimConfigureLaunch(blocks, nullptr); }

template <class Unused>
void Configure(long blocks, const Unused& /*unused*/, void* stream = nullptr) {
  pemsimConfigureLaunch(blocks, stream);
}

template <class... Arguments>
struct PackedSize {
  static constexpr unsigned long kAtMost = 1;
};

template <class First, class... Rest>
struct PackedSize<First, Rest...> {
  static constexpr unsigned long kAtMost = sizeof(First) + alignof(First) + PackedSize<Rest...>::kAtMost;
};

template <class Argument>
unsigned long PackArgument(char* bytes, unsigned long size, const Argument& argument) {
  const unsigned long offset = AlignedOffset(size, alignof(Argument));
  __builtin_memcpy(bytes + offset,
                   const_cast<const void*>(static_cast<const volatile void*>(__builtin_addressof(argument))),
                   sizeof(Argument));
  return offset + sizeof(Argument);
}

// The whole body of a kernel, as the host sees it.
template <class... Arguments>
void LaunchKernel(const void* bundle, const char* symbol, const Arguments&... arguments) {
  static_assert(PackedSize<Arguments...>::kAtMost <= kMaxArgumentBytes,
                "a kernel's arguments must fit in 32 KiB");
  char bytes[PackedSize<Arguments...>::kAtMost] = {};
  unsigned long size = 0;
  const unsigned long in_order[] = {0, size = PackArgument(bytes, size, arguments)...};
  (void)in_order;
  pemsimLaunchKernel(bundle, symbol, bytes, size);
}

}  // namespace pemsim
