// One simulated chip.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "config/chip.h"
#include "cores/launch.h"
#include "cores/skipped_values.h"

namespace pemsim {

struct CoreMemory;

// Changes whenever the same kernel and config can give other cycles than in the last release.
inline constexpr int kTimingModelVersion = 2;

class Device {
 public:
  // Devices with different numbers share no address.
  explicit Device(Chip chip, int32_t number = 0);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  const Chip& chip() const { return chip_; }
  GlobalMemory& memory() { return global_memory_; }
  SkippedValues& skipped_values() { return skipped_values_; }
  void EmptyL2() { memory_system_.EmptyL2(); }

  // Runs a launch to its end or its first fault, which is then among the result's findings.
  LaunchResult Run(const LaunchRequest& request, const Probes& probes = {});

 private:
  CoreMemory& MemoryOfCore(CoreKind kind, int32_t index);

  Chip chip_;
  GlobalMemory global_memory_;
  MemorySystem memory_system_;
  SkippedValues skipped_values_;
  std::map<std::pair<CoreKind, int32_t>, std::unique_ptr<CoreMemory>> core_memories_;
};

}  // namespace pemsim
