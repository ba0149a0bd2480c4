// What a process did on the device, kept so that it can be timed again on another chip with no host program
// and no tensor arithmetic. Costs follow from operands, and operands from what the scalar units load.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "memory/global_memory.h"
#include "sim/probe.h"

namespace pemsim {

struct RecordedLoad {
  uint64_t address;
  uint64_t value;
};

// What one core loaded in one block, by address and then in order. A Matmul server takes its clients as they
// come, so only the order at each address is the same on every chip.
struct RecordedLoads {
  int64_t block = 0;
  int64_t member = 0;
  std::vector<RecordedLoad> loads;
};

inline int64_t MemberOf(const CorePlace& place) {
  return 2 * place.sub_block + static_cast<int64_t>(place.kind);
}

// Where the replay trace files a load. Registers get addresses that no memory has.
inline uint64_t RecordedAddress(const ScalarEvent& event) {
  return event.access.base.value() | (event.kind == ScalarEvent::Kind::kVectorResult ? uint64_t{1} << 63 : 0);
}

// A launch, unless `symbol` is empty.
struct ReplayEntry {
  std::string section_read;  // The host asked about this section of the config; "*" is all of them.
  std::string blocker;       // Why other timing could give other values, if it could.
  bool uses_data_cache = false;
  std::string bundle;  // With the first launch from it.
  std::string module;
  std::string symbol;
  int64_t blocks = 0;
  std::string arguments;
  std::vector<GlobalMemory::Extent> allocations;
  std::vector<RecordedLoads> cores;
};

// Each process has a file of its own in the run folder. These throw UserError.
void AppendToReplayTrace(const std::filesystem::path& folder, const ReplayEntry& entry);
std::vector<std::vector<ReplayEntry>> ReadReplayTraces(const std::filesystem::path& folder);

}  // namespace pemsim
