// The file through which the user's processes pass each launch to `pemsim run`, as soon as it has ended.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "profiler/collect/l2_heatmap.h"
#include "sim/launch_result.h"

namespace pemsim {

struct SiteRecord {
  Site site = kNoSite;
  SiteOrigin origin;
  Counters counters;
};

// A launch, with PCs not yet resolved. `module` is empty for a launch that was refused.
struct LaunchRecord {
  std::string module;  // The fingerprint of its bundle.
  std::string symbol;
  int64_t blocks = 0;
  Cycles cycles;
  std::vector<SiteRecord> sites;  // Those that were reached; callers come before their callees.
  std::vector<CoreCounters> cores;
  std::vector<L2Cell> l2;
  std::vector<Finding> findings;
};

std::vector<SiteRecord> ReachedSites(const LaunchResult& result);

// Several processes may append at once. These throw UserError.
void SpoolBundle(const std::filesystem::path& spool, std::string_view bundle);
void SpoolLaunch(const std::filesystem::path& spool, const LaunchRecord& launch);

// Passes over a last record that a crash cut short. A missing file is an empty one.
void ReadSpool(const std::filesystem::path& spool, const std::function<void(std::string_view)>& on_bundle,
               const std::function<void(const LaunchRecord&)>& on_launch);

}  // namespace pemsim
