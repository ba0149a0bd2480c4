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

// The type of a kernel's parameter, through decltype.
template <unsigned long kIndex, class... Parameters>
__type_pack_element<kIndex, Parameters...> ParameterOf(void (*kernel)(Parameters...));

// How aclrtlaunch_<kernel> takes a parameter. The driver reads `kCode` back to write the header.
template <class T, bool kByAddress = __is_class(T) || __is_union(T), bool kIsEnum = __is_enum(T)>
struct Passed {
  using Type = T;
  static constexpr char kCode = __is_pointer(T)          ? 'p'
                                : __is_same(T, bool)     ? 'b'
                                : __is_floating_point(T) ? 'f'
                                : __is_signed(T)         ? 'i'
                                                         : 'u';
  static T Value(Type passed) { return passed; }
};

template <class T>
struct Passed<T, true, false> {
  using Type = const T*;
  static constexpr char kCode = 'p';
  static const T& Value(Type passed) { return *passed; }
};

template <class T>
struct Passed<T, false, true> : Passed<__underlying_type(T)> {
  static T Value(__underlying_type(T) passed) { return static_cast<T>(passed); }
};

}  // namespace pemsim
