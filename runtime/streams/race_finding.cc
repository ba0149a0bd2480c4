#include "runtime/streams/race_finding.h"

#include <fmt/core.h>

#include "runtime/run.h"

namespace pemsim {
namespace {

bool IsHost(const Origin& origin) { return origin.place.stream == StreamPlace::kNone; }

// "kernel add on stream 2", "aclrtMemcpy".
std::string Who(const Origin& origin) {
  if (IsHost(origin)) return origin.name;
  const uint32_t stream = origin.place.stream;
  return fmt::format(
      "{}{} on {}", origin.module.empty() ? "" : "kernel ", origin.name,
      stream == StreamPlace::kDefault ? "the default stream" : fmt::format("stream {}", stream));
}

std::string_view Verb(const StreamRace::Side& side) {
  return side.origin->frees ? "frees" : side.writes ? "writes" : "reads";
}

std::string Remedy(const StreamRace& race) {
  const Origin& later = *race.later.origin;
  if (IsHost(later))
    return fmt::format("{} waits for no stream: call aclrtSynchronizeStream before it", later.name);
  return "Put aclrtRecordEvent after the one and aclrtStreamWaitEvent before the other, or use one stream";
}

void AddLocation(LaunchRecord& record, CodeSite place, std::string note) {
  record.findings.front().locations.push_back({static_cast<Site>(record.places.size()), std::move(note)});
  record.places.push_back(std::move(place));
}

}  // namespace

LaunchRecord RecordOf(const StreamRace& race, const Run& run) {
  const auto& [earlier, later, shared] = race;
  const std::string message =
      fmt::format("{} {} memory at {:#x}, which {} {}, and nothing orders the two. {}", Who(*later.origin),
                  Verb(later), shared.begin.value(), Who(*earlier.origin), Verb(earlier), Remedy(race));
  LaunchRecord record{.findings = {{FindingKind::kRace, Severity::kError, message}},
                      .profiled = false,
                      .device = later.origin->place.device};
  for (const StreamRace::Side* side : {&later, &earlier}) {
    const Origin& origin = *side->origin;
    AddLocation(record, origin.stack.Resolve(origin.name),
                side == &later ? "" : fmt::format("{} is queued here", Who(origin)));
    if (side->site == kNoSite) continue;
    AddLocation(record, run.Locate(origin.module, origin.sites, side->site),
                fmt::format("{} {} it here", Who(origin), Verb(*side)));
  }
  return record;
}

LaunchRecord RecordOfEarlyUse(const Origin& copy, const std::optional<HostStack>& stack) {
  const std::string message = fmt::format(
      "the host {} of {} before the copy is known to have ended. Call aclrtSynchronizeStream, or wait "
      "for an event, first",
      stack ? "touches the destination" : "changes the source", Who(copy));
  LaunchRecord record{.findings = {{FindingKind::kRace, Severity::kError, message}},
                      .profiled = false,
                      .device = copy.place.device};
  if (stack) AddLocation(record, stack->Resolve(), "");
  AddLocation(record, copy.stack.Resolve(), stack ? fmt::format("{} is queued here", Who(copy)) : "");
  return record;
}

}  // namespace pemsim
