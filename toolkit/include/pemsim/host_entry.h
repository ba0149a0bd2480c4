// What launches become in the host pass.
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

}  // namespace pemsim
