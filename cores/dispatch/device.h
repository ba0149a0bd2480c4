// One simulated chip: its clock, its memory, its cores, and the launches that share them.
#pragma once

#include <memory>
#include <set>
#include <vector>

#include "config/chip.h"
#include "cores/dispatch/dispatcher.h"
#include "cores/dispatch/launch.h"
#include "cores/values/non_finite_marks.h"
#include "cores/values/skipped_values.h"
#include "support/parallel.h"

namespace pemsim {

struct CoreMemory;
class LiveLaunch;

// Changes whenever the same kernel and config can give other cycles than in the last release.
inline constexpr int kTimingModelVersion = 3;

class Device {
 public:
  // Devices with different numbers share no address.
  explicit Device(Chip chip, int32_t number = 0);
  Device& operator=(const Device&) = delete;
  ~Device();

  const Chip& chip() const { return chip_; }
  GlobalMemory& memory() { return global_memory_; }
  // For the host's copies and fills. `from` may be a host pointer.
  void OnHostWrite(Address to, Bytes size, Address from);
  // Where the infinities and NaNs in a range of one allocation were made, if a kernel made them.
  std::vector<std::shared_ptr<DeferredFinding>> NonFiniteIn(Address begin, Address end) const;

  Cycles now() const { return now_; }
  bool IsIdle() const;

  // Whether the launch would get cores now, or can never have any.
  bool CanStart(const LaunchRequest& request) const;
  // Starts it now. The probes must last until it has ended.
  std::shared_ptr<LiveLaunch> Start(const LaunchRequest& request, const Probes& probes);

  // Moves the clock on to `limit`, when the caller has something to do, or with kNever as far as there is
  // work. It returns sooner when a launch ends and, if `wants_cores`, when cores come free. Memory is then up
  // to date.
  void Advance(Cycles limit, bool wants_cores = false);

  // Starts a launch and advances to its end.
  LaunchResult Run(const LaunchRequest& request, const Probes& probes = {});

  // A second device in the state of this one, which must be idle. A launch gives the same values and cycles
  // on both, so it can be run again, with other probes, on a snapshot that was taken before it.
  std::unique_ptr<Device> Snapshot() const;

 private:
  friend class LiveLaunch;

  Device(const Device& other);

  void EmptyCaches();
  CoreMemory& LeaseMemory(CoreKind kind);
  // Whether another launch, or the caller of Advance, may yet write what this launch waits for.
  bool MayActBesides(const LiveLaunch& launch) const;
  LiveLaunch* Earliest() const;

  Chip chip_;
  GlobalMemory global_memory_;
  MemorySystem memory_system_;
  Dispatcher dispatcher_;
  PreparedInstructions prepared_;
  Helpers helpers_;
  ValueBatch values_{helpers_};
  GlobalMarks global_marks_;
  SkippedValues skipped_values_;
  std::array<std::vector<std::unique_ptr<CoreMemory>>, kCoreKinds.size()> core_memories_;
  std::vector<std::shared_ptr<LiveLaunch>> launches_;  // In the order in which they started.
  std::set<std::string> warm_kernels_;
  Cycles now_;
  Cycles busy_since_;  // When a launch last started on an idle device.
  Cycles limit_ = kNever;
  uint64_t side_effects_ = 0;  // See Launch.
};

}  // namespace pemsim
