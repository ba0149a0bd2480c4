// Scalar instructions make no events, so a stretch of the scalar unit's time is known only by the sites
// between which it ran. This estimates the code behind it, from the counters and the code's layout.
#pragma once

#include <array>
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
  ScalarCode(const LaunchResult& result, const std::vector<bool>& issuing);

  // Splits `time` in proportion to the sites' active time. The parts add up to it.
  std::vector<std::pair<Site, Cycles>> Split(const ScalarStretch& stretch, Cycles time) const;
  // Where most of it went.
  Site Main(const ScalarStretch& stretch, Cycles time) const;

 private:
  using SiteTime = std::pair<Site, Cycles>;

  // Sites [begin, end).
  struct Span {
    size_t begin = 0;
    size_t end = 0;

    bool Holds(Site site) const { return begin <= Index(site) && Index(site) < end; }
  };

  CoreKind KindOf(size_t site) const;
  Span RunAround(size_t site, CoreKind kind) const;
  std::vector<SiteTime> Around(const ScalarStretch& stretch) const;

  const LaunchResult& result_;
  std::vector<Span> runs_;         // Of sites on one kind of core that issue nothing, in order.
  std::vector<SiteTime> weights_;  // The active time of those that have any, which in a large kernel few do.
  std::array<size_t, kCoreKinds.size()> entries_{};  // The first site on each kind.
};

}  // namespace pemsim
