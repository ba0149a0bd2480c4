#include "profiler/checks/core_race_report.h"

#include <fmt/core.h>

#include "profiler/checks/race_rules.h"

namespace pemsim {
namespace {

std::string_view Verb(const CoreAccess& access) { return access.writes() ? "writes" : "reads"; }

std::string Who(const LaunchEvent& launch, const CoreAccess& access) {
  if (access.pipe == Pipe::kScalar) return "the scalar unit";
  return fmt::format("{} on {}", launch.operation_at(access.site)->info->name, Name(access.pipe));
}

std::string Where(const LaunchEvent& launch, const CoreAccess& access) {
  return CoreLabel(access.block, launch.cores[access.core]);
}

// The later core has heard of the store, but not of a flush after it.
bool LacksFlush(const CoreRace& race) {
  const CoreAccess& store = race.earlier;
  return store.pipe == Pipe::kScalar && store.writes() && race.heard.ended[Pipe::kScalar] >= store.issued;
}

// The later core has waited for a flag that was set after the earlier transfer was issued.
bool HasFlagOnWrongPipe(const CoreRace& race) {
  return race.earlier.pipe != Pipe::kScalar && race.heard.last_flag.id > race.earlier.id;
}

Finding MissingFlush(const LaunchEvent& launch, const CoreRace& race) {
  const std::string bytes = Describe(Space::kGm, race.shared);
  return {
      FindingKind::kRace,
      Severity::kError,
      fmt::format(
          "the scalar unit writes {}, and the store may still be in its data cache when {} of {} {} them. "
          "Put DataCacheCleanAndInvalid after the store, before the barrier or flag ({})",
          bytes, Who(launch, race.later), Where(launch, race.later), Verb(race.later),
          Where(launch, race.earlier)),
      {{race.earlier.site},
       {race.later.site, fmt::format("block {} {} {} here", race.later.block, Verb(race.later), bytes)}}};
}

std::string RemedyFor(const CoreRace& race) {
  if (HasFlagOnWrongPipe(race)) {
    return fmt::format(
        "The cross-core flag between them is set on PIPE_{}, which does not wait for {}. Set it on PIPE_{}",
        ShortName(race.heard.last_flag.pipe), Name(race.earlier.pipe), ShortName(race.earlier.pipe));
  }
  if (race.values_unknown)
    return "That is harmless if they write the same values, which --values=off cannot tell";
  if (race.earlier.writes() && race.later.writes() && !race.earlier.atomic && !race.later.atomic)
    return "Give each core bytes of its own, make the writes atomic, or put SyncAll between them";
  return "Put SyncAll, or CrossCoreSetFlag and CrossCoreWaitFlag, between them";
}

Finding Unordered(const LaunchEvent& launch, const CoreRace& race, Severity severity) {
  const CoreAccess& earlier = race.earlier;
  const std::string bytes = Describe(Space::kGm, race.shared);
  Finding finding{
      FindingKind::kRace,
      severity,
      fmt::format("{} {} {}, which {} of block {} {} on another core, and nothing orders the two. {} ({})",
                  Who(launch, race.later), Verb(race.later), bytes, Who(launch, earlier), earlier.block,
                  Verb(earlier), RemedyFor(race), Where(launch, race.later)),
      {{race.later.site},
       {earlier.site, fmt::format("{} {} {} here", Where(launch, earlier), Verb(earlier), bytes)}}};
  if (HasFlagOnWrongPipe(race))
    finding.locations.push_back({race.heard.last_flag.site, "the flag is set here"});
  return finding;
}

}  // namespace

void CoreRaceReport::Add(const CoreRace& race) {
  Counted& known = races_[std::minmax(race.earlier.site, race.later.site)];
  if (known.count++ == 0 || (known.race.may_be_poll && !race.may_be_poll)) known.race = race;
}

bool CoreRaceReport::CountAgain(Site a, Site b) {
  const auto known = races_.find(std::minmax(a, b));
  if (known != races_.end()) ++known->second.count;
  return known != races_.end();
}

void CoreRaceReport::AddFindings(const LaunchEvent& launch, const Polls::Sites& polls,
                                 std::vector<Finding>& findings) const {
  const auto is_poll = [&](const CoreAccess& access) {
    return !access.writes() && polls.polling.contains(access.site);
  };
  std::set<Site> signals;  // The stores that some loop polls for.
  for (const auto& [sites, counted] : races_) {
    if (is_poll(counted.race.earlier)) signals.insert(counted.race.later.site);
    if (is_poll(counted.race.later)) signals.insert(counted.race.earlier.site);
  }
  for (const auto& [sites, counted] : races_) {
    const CoreRace& race = counted.race;
    if (is_poll(race.earlier) || is_poll(race.later)) continue;
    // A poll that is answered at once never repeats.
    const bool may_be_poll = race.may_be_poll && polls.examined.contains(race.later.site);
    if (may_be_poll && signals.contains(race.earlier.site)) continue;
    const bool is_doubtful = (may_be_poll && !HasFlagOnWrongPipe(race)) || race.values_unknown;
    findings.push_back(LacksFlush(race)
                           ? MissingFlush(launch, race)
                           : Unordered(launch, race, is_doubtful ? Severity::kWarning : Severity::kError));
    findings.back().count = counted.count;
  }
}

}  // namespace pemsim
