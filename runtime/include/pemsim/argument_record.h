// How a kernel that is compiled at run time tells the runtime the layout of its arguments. Its device code
// holds the mark, its symbol with a zero, a uint32_t size and alignment for each parameter, a uint32_t
// zero, and then a uint32_t ArgumentKind code for each parameter.
#pragma once

#include <stdint.h>

namespace pemsim {

constexpr uint64_t kArgumentRecordMark = 0x7f7367726150037f;

// From its lowest byte up: '*' for a pointer or else 0, a letter, and the size of the value or of what it
// points to. The letters are NumPy's b, i, u and f; E for bfloat16_t; and V for anything else.
template <class T, bool kIsEnum = __is_enum(T)>
struct ArgumentKind {
  static constexpr uint8_t kLetter = __is_same(T, bool)       ? 'b'
                                     : __is_same(T, __bf16)   ? 'E'
                                     : __is_floating_point(T) ? 'f'
                                     : !__is_integral(T)      ? 'V'
                                     : __is_signed(T)         ? 'i'
                                                              : 'u';
  static constexpr uint32_t kCode = uint32_t{kLetter} << 8 | static_cast<uint32_t>(sizeof(T)) << 16;
};

template <class T>
struct ArgumentKind<T, true> : ArgumentKind<__underlying_type(T)> {};

// A pointer to anything but a number counts as one to bytes.
template <class T>
struct ArgumentKind<T*, false> {
  using Element = __type_pack_element<__is_arithmetic(T), uint8_t, __remove_cv(T)>;
  static constexpr uint32_t kCode = ArgumentKind<Element>::kCode | '*';
};

}  // namespace pemsim
