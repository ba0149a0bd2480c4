// How a kernel that is compiled at run time tells the runtime the layout of its arguments. Its device code
// holds the mark, its symbol with a zero, a uint32_t size and alignment for each parameter, and a uint32_t
// zero.
#pragma once

#include <stdint.h>

namespace pemsim {

constexpr uint64_t kArgumentRecordMark = 0x7f7367726150037f;

}  // namespace pemsim
