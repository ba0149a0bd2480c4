#include "profiler/checks/core_races.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace pemsim {
namespace {

constexpr Bytes kLargestSignal(512);
constexpr Bytes kLargestPoll(4096);  // A word for each core of the chip.
constexpr int kScalarWidth = 10;     // Runs of scalar accesses grow to less than 2 to this.

}  // namespace

template <class Visit>
void CoreRaces::ForEachUnordered(const Entries& entries, int32_t core, const CoreOrder& order,
                                 const LoggedAccess& access, Visit visit) const {
  for (const auto& [width, by_base] : entries) {
    const Key lowest{access.span.begin + Bytes(-(int64_t{1} << width)), 0, {}, {}, {}, {}, false};
    for (auto at = by_base.lower_bound(lowest);
         at != by_base.end() && std::get<0>(at->first) < access.span.end; ++at) {
      const Entry& entry = at->second;
      const LoggedAccess& other = entry.logged;
      if (entry.core == core || !other.span.Meets(access.span) || (other.atomic && access.atomic) ||
          order.others().Covers(entry.core, other.pipe, other.turn)) {
        continue;
      }
      if (const std::optional<ByteRange> shared = Overlap(other.access, access.access)) visit(entry, *shared);
    }
  }
}

void CoreRaces::OnAccess(const CheckedCore& core, CoreOrder& order, const LoggedAccess& access,
                         bool uncached) {
  FinishPoll(core.id, order);
  History& history = histories_[core.id];
  const bool writes = access.access.writes();
  const bool may_poll = !writes && access.access.Span() <= kLargestPoll;
  if (may_poll && history.last_site == access.site && history.last_address == access.span.begin)
    polling_.insert(access.site);
  history.last_site = access.site;
  history.last_address = access.span.begin;

  Entry entry{core.id, core.block, access, uncached, std::exchange(history.flushed, false)};
  const auto suspect = [&](const Entry& earlier, const ByteRange& shared) {
    Suspect(core, earlier, entry, shared);
  };
  ForEachUnordered(entries_[Index(Direction::kWrite)], core.id, order, access, suspect);
  if (writes) ForEachUnordered(entries_[Index(Direction::kRead)], core.id, order, access, suspect);
  if (writes && access.access.Span() <= kLargestSignal)
    entry.released = std::make_shared<const ChipClock>(order.Through(access.pipe));
  Keep(entry);
  if (may_poll && access.pipe == Pipe::kScalar) Acquire(core.id, order, access);
  if (may_poll && access.pipe != Pipe::kScalar) history.poll = access;
}

void CoreRaces::FinishPoll(int32_t core, CoreOrder& order) {
  std::optional<LoggedAccess>& poll = histories_[core].poll;
  if (!poll || order.Before(Pipe::kScalar)[poll->pipe] < poll->turn) return;
  Acquire(core, order, *poll);
  poll.reset();
}

void CoreRaces::Acquire(int32_t core, CoreOrder& order, const LoggedAccess& read) {
  ChipClock heard;
  ForEachUnordered(entries_[Index(Direction::kWrite)], core, order, read,
                   [&](const Entry& write, const ByteRange&) {
                     if (write.released) heard.Join(*write.released);
                   });
  order.Learn(heard);
}

void CoreRaces::Keep(const Entry& entry) {
  const LoggedAccess& logged = entry.logged;
  const Access& access = logged.access;
  Entries& entries = entries_[Index(access.direction)];
  if (logged.pipe != Pipe::kScalar) {
    const Key key{access.base,        entry.core,    logged.pipe,  access.length,
                  access.inner.pitch, access.Span(), logged.atomic};
    entries[static_cast<int>(std::bit_width(static_cast<uint64_t>(access.Span().count())))].insert_or_assign(
        key, entry);
    return;
  }
  Entry*& last = histories_[entry.core].last_scalar[Index(access.direction)];
  if (last != nullptr && last->logged.site == logged.site && last->logged.turn == logged.turn &&
      last->logged.span.end == access.base && last->logged.access.length < kLargestSignal) {
    last->logged.span.end = logged.span.end;
    last->logged.access.length += access.length;
    return;
  }
  const Key key{access.base, entry.core, logged.pipe, access.length, {}, {}, false};
  last = &entries[kScalarWidth].insert_or_assign(key, entry).first->second;
}

void CoreRaces::Suspect(const CheckedCore& core, const Entry& earlier, const Entry& later,
                        const ByteRange& shared) {
  met_ = true;
  const auto [known, added] = candidates_.try_emplace({later.logged.site, earlier.logged.site});
  if (!added) {
    ++known->second.finding.count;
    return;
  }
  const bool declared = std::ranges::any_of(signals_, [&](const auto& signal) {
    return shared.begin >= signal.first && shared.end <= signal.second;
  });
  const Entry& reader = later.logged.access.writes() ? earlier : later;
  const bool reads = !reader.logged.access.writes();
  if (declared || (reads && reader.uncached)) {
    candidates_.erase(known);
    return;
  }
  // Code that minds the data cache may be a poll that happened to succeed at once.
  const bool may_poll = reads && reader.logged.pipe == Pipe::kScalar && reader.after_flush;
  const std::string bytes = Describe(Space::kGm, shared);
  known->second = {
      {FindingKind::kRace,
       may_poll ? Severity::kWarning : Severity::kError,
       fmt::format(
           "{} {} {}, which {} of block {} {} on another core, and nothing orders the two. {} ({})",
           later.logged.Who(), later.logged.Verb(), bytes, earlier.logged.Who(), earlier.block,
           earlier.logged.Verb(),
           reads ? "Put SyncAll, or CrossCoreSetFlag and CrossCoreWaitFlag, between them"
                 : "Give each core bytes of its own, make the writes atomic, or put SyncAll between them",
           core.Label()),
       {{later.logged.site},
        {earlier.logged.site,
         fmt::format("block {} {} {} here", earlier.block, earlier.logged.Verb(), bytes)}}},
      reads ? reader.logged.site : kNoSite};
}

// Timing decides which of a pair came first, so both orders make one finding.
void CoreRaces::AddFindings(std::vector<Finding>& findings) const {
  for (const auto& [sites, candidate] : candidates_) {
    const bool mirrored = sites.first < sites.second && candidates_.contains({sites.second, sites.first});
    if (!mirrored && !polling_.contains(candidate.reader)) findings.push_back(candidate.finding);
  }
}

}  // namespace pemsim
