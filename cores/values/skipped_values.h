// Timing without values: what is left uncomputed, and whether a kernel's scalar code depends on it.
#pragma once

#include <memory>

#include "isa/encoding.h"
#include "sim/finding.h"
#include "sim/footprint.h"

namespace pemsim {

struct CoreState;
struct QueueEntry;

// Costs never depend on tensor values, so the cycles are those of a full run unless the scalar unit reads a
// skipped one. To keep that rare, small instructions with real inputs still run on vector cores, and a large
// copy into UB runs late if it turns out to be needed: that is how kernels fetch tilings, counts and indices.
class SkippedValues {
 public:
  SkippedValues();
  // Only the marks of global memory carry over.
  SkippedValues(const SkippedValues& other);
  SkippedValues& operator=(const SkippedValues&) = delete;
  ~SkippedValues();

  // Global memory keeps its marks from launch to launch.
  void ForgetCore(int32_t number);
  // For when no launch is live.
  void ForgetWrites();

  // Computes the entry's values, or marks them as skipped. Its footprint must not be empty.
  void Take(CoreState& core, const QueueEntry& entry);

  // These warn at `site` of a read of a skipped value. The first returns whether it is one.
  bool OnScalarAccess(CoreState& core, const Access& access, Site site);
  void OnResultRead(CoreState& core, VectorResult result, Site site);

  // For the host's copies and fills. `from` may be a host pointer.
  void OnHostWrite(Address to, Bytes size, Address from = Address());

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pemsim
