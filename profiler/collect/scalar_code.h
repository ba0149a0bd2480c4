// Scalar instructions make no events, so a stretch of the scalar unit's time is known only by the sites
// between which it ran. This estimates the code behind it, from the counters and the code's layout.
#pragma once

#include <vector>

#include "sim/launch_result.h"

namespace pemsim {

struct ScalarStretch {
  CoreKind kind = CoreKind::kVector;
  Site from = kNoSite;  // kNoSite at the start of a block.
  Site to = kNoSite;    // And at its end.

  auto operator<=>(const ScalarStretch&) const = default;
};

class ScalarCode {
 public:
  // `issuing` marks the sites of pipe instructions, flags and barriers.
  ScalarCode(const LaunchResult& result, std::vector<bool> issuing);

  // Splits `time` in proportion to the sites' active time. The parts add up to it.
  std::vector<std::pair<Site, Cycles>> Split(const ScalarStretch& stretch, Cycles time) const;
  // Where most of it went.
  Site Main(const ScalarStretch& stretch, Cycles time) const;

 private:
  std::vector<bool> Around(const ScalarStretch& stretch) const;
  bool IsOfKind(size_t site, CoreKind kind) const;
  Cycles Sum(const std::vector<bool>& chosen) const;

  const LaunchResult& result_;
  std::vector<bool> issuing_;
  std::vector<Cycles> weights_;
};

}  // namespace pemsim
