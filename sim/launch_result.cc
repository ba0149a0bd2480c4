#include "sim/launch_result.h"

namespace pemsim {

void LaunchResult::AddWithCallers(Site site, std::map<Site, SiteOrigin>& to) const {
  while (site != kNoSite && to.try_emplace(site, origins[Index(site)]).second)
    site = origins[Index(site)].caller;
}

void DeferredFinding::Detach(const LaunchResult& launch, const std::string& module_name) {
  module = module_name;
  for (const Location& location : finding.locations) launch.AddWithCallers(location.site, origins);
}

}  // namespace pemsim
