// Words a race between streams, or between the host and a stream.
#pragma once

#include "profiler/collect/spool.h"
#include "runtime/streams/stream_races.h"

namespace pemsim {

class Run;

// A record with that one finding.
LaunchRecord RecordOf(const StreamRace& race, const Run& run);

// The host has written the source of an asynchronous copy, or touched its destination, before the copy ended.
// `stack` is where, if that is known.
LaunchRecord RecordOfEarlyUse(const Origin& copy, const std::optional<HostStack>& stack);

}  // namespace pemsim
