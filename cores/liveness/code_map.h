// The code behind the sites of a launch, for explaining why it does not end.
#pragma once

#include <vector>

#include "cores/dispatch/launch.h"

namespace pemsim {

const ScalarOp& OpAt(const Launch& launch, Site site);
// Null for a scalar instruction.
const EncodedInstruction* PipeInstructionAt(const Launch& launch, Site site);

// Tells which instructions have run since it was made.
class Coverage {
 public:
  explicit Coverage(const Launch& launch);

  std::vector<Site> Ran() const;
  // The test of the outermost loop that has gone round, at or around `inside`; else `inside`.
  Site LoopAround(Site inside) const;

 private:
  const Launch* launch_;
  std::vector<int64_t> counts_;
};

}  // namespace pemsim
