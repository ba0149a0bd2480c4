#include "profiler/checks/idle_launch.h"

#include <algorithm>

#include "isa/abi.h"
#include "isa/instruction.h"

namespace pemsim {
namespace {

// The first instruction in the kernel's code that `matches`, on a kind of core that could run it.
template <class Matches>
Site FirstSite(const LaunchEvent& launch, Matches matches) {
  for (size_t i = 0; i < launch.result.origins.size(); ++i) {
    const Operation* operation = launch.operation_at(static_cast<Site>(i));
    const CoreKind kind =
        launch.result.origins[i].pc.value() < kCubeCodeBase ? CoreKind::kVector : CoreKind::kCube;
    if (operation != nullptr && operation->info->RunsOnKind(kind) && matches(*operation->info))
      return static_cast<Site>(i);
  }
  return kNoSite;
}

Site FirstOn(const LaunchEvent& launch, std::initializer_list<Pipe> pipes) {
  return FirstSite(launch,
                   [&](const InstructionInfo& info) { return std::ranges::count(pipes, info.pipe) > 0; });
}

Finding Warning(const std::string& what, Site skipped) {
  return {FindingKind::kIdleLaunch,
          Severity::kWarning,
          what + ", so its profile may mislead. Does the input, or the tiling, skip the work?",
          {skipped == kNoSite ? Location{Site{0}} : Location{skipped, "this never ran"}}};
}

}  // namespace

void IdleLaunch::OnIssue(const IssueEvent& event) {
  if (event.footprint.empty()) return;
  used_[Index(event.pipe)] = true;
  if (const Access* global = event.footprint.In(Space::kGm)) (global->writes() ? stores_ : loads_) = true;
}

void IdleLaunch::AddFindings(const LaunchEvent& launch, std::vector<Finding>& findings) const {
  if (!launch.result.printed.empty() || launch.result.origins.empty()) return;
  const auto has = [&](CoreKind kind) {
    return std::ranges::count(launch.cores, kind, &CorePlace::kind) > 0;
  };
  const bool computes = used_[Index(Pipe::kVector)] || used_[Index(Pipe::kCube)];
  if (!loads_ && !stores_ && !computes) {
    findings.push_back(
        Warning("the launch moves no data", FirstOn(launch, {Pipe::kMte2, Pipe::kMte3, Pipe::kFixpipe})));
    return;
  }
  // A kernel that only copies has no work for its unit, and is right to leave it idle.
  for (const auto& [kind, pipe] :
       {std::pair(CoreKind::kCube, Pipe::kCube), std::pair(CoreKind::kVector, Pipe::kVector)}) {
    if (!has(kind) || used_[Index(pipe)] || (kind == CoreKind::kVector && stores_)) continue;
    const Site skipped = FirstOn(launch, {pipe});
    if (skipped != kNoSite || (kind == CoreKind::kCube && has(CoreKind::kVector)))
      findings.push_back(
          Warning("the launch leaves its " + std::string(Name(kind)) + " units idle", skipped));
  }
}

}  // namespace pemsim
