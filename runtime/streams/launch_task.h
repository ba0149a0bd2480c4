// A kernel launch on a stream: its probes while it runs, and its record when it has ended.
#pragma once

#include "runtime/runtime.h"

namespace pemsim {

// For the present call. For `lent`, see pemsimLendWorkspace.
std::unique_ptr<Task> MakeLaunchTask(Runtime& runtime, StreamPlace place, const void* bundle,
                                     const char* symbol, int64_t blocks, std::string arguments,
                                     ByteRange lent = {});

}  // namespace pemsim
