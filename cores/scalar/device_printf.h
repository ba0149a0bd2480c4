// printf on behalf of a kernel.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/units.h"

namespace pemsim {

// Reads one byte of the kernel's memory; empty for a bad address.
using PeekByte = std::function<std::optional<std::byte>(Address)>;

// These throw KernelFault for a bad address.
std::string ReadDeviceString(const PeekByte& peek, Address address);
// Each argument is 64 bits: an integer, a pointer or a double.
std::string FormatDevicePrintf(const PeekByte& peek, Address format, Address arguments);

}  // namespace pemsim
