// How much of the host a program may use. These throw UserError for a bad environment variable.
#pragma once

#include <chrono>
#include <cstdint>

#include "sim/units.h"

namespace pemsim {

// For computing values: PEMSIM_THREADS, or else one for each processor, up to 8.
int64_t ValueThreads();

// PEMSIM_MEMORY_GIB, or else three quarters of what the host or its container has. Touching more would get
// the process killed.
Bytes DeviceMemoryLimit();

// HCCL_EXEC_TIMEOUT, or else a minute: how long a collective waits for a rank while nothing else happens.
std::chrono::seconds CollectiveTimeout();

}  // namespace pemsim
