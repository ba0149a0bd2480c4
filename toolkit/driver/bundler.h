// Links one source's device code into the bundle that its launches name.
#pragma once

#include <span>

#include "toolkit/driver/device_unit.h"
#include "toolkit/driver/toolchain.h"

namespace pemsim {

// `unit` is one of `all`. It is linked alone if it can be, since kernels in different files often reuse a
// class's name.
Bundle MakeBundle(const Toolchain& tools, const DeviceUnit& unit, std::span<const DeviceUnit> all);

}  // namespace pemsim
