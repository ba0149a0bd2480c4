// The device side of one source file, compiled but not linked. With -dc it travels in the object file.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/binary/bundle.h"
#include "toolkit/frontend/protocol.h"

namespace pemsim {

struct DeviceUnit {
  std::string source;
  std::string bundle_symbol;  // Empty if it defines no kernel.
  bool may_use_cube = false;
  std::array<Bitcode, kCoreKinds.size()> bitcode;
  Bundle bundle;  // Still without code or kernels.
};

// In an object file, this section holds serialized units one after another.
inline constexpr const char* kDeviceSection = ".pemsim.device";

std::string SerializeDeviceUnit(const DeviceUnit& unit);

// Those in an object file or a static library. Throws UserError if one is damaged, or the object is the
// vendor's.
std::vector<DeviceUnit> DeviceUnitsIn(const std::string& path);

}  // namespace pemsim
