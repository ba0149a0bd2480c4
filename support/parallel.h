// Independent pieces of work on several threads.
#pragma once

#include <cstdint>
#include <functional>

namespace pemsim {

// Those that this process may use.
int64_t Processors();

// Calls `work` with each index below `count`, starting them in order, on at most `jobs` threads; with 0, one
// for each processor. If a call throws, no more are started, and the exception of the lowest index is passed
// on.
void InParallel(size_t count, int64_t jobs, const std::function<void(size_t)>& work);

}  // namespace pemsim
