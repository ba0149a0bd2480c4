#include "runtime/streams/stream_races.h"

#include <set>

namespace pemsim {

bool StreamRaces::HasUnknown(const StreamClock& known) const {
  return std::ranges::any_of(sources_, [&](const auto& source) {
    return source.second.last_kept != 0 && !Covers(known, source.first, source.second.last_kept);
  });
}

void StreamRaces::Check(const std::shared_ptr<const Origin>& origin, const StreamClock& known,
                        const std::vector<Access>& accesses, bool keeps) {
  const bool checks = HasUnknown(known);
  if (!checks && !keeps) return;
  Source& source =
      sources_.try_emplace(origin->place, Source{static_cast<uint32_t>(sources_.size())}).first->second;
  if (keeps) source.last_kept = origin->ticket;
  std::set<Epoch> reported;
  for (const Access& access : accesses) {
    AccessIndex::Touch touch = access.touch;
    touch.source = source.number * 2 + (access.atomic ? 1 : 0);
    const StreamRace::Side self{origin, access.site, touch.direction == Direction::kWrite, access.atomic};
    static const std::vector<AccessIndex::Conflict> kNone;
    for (const AccessIndex::Conflict& conflict : checks ? index_.ConflictsWith(touch) : kNone) {
      const StreamRace::Side& other = kept_[conflict.number];
      if (Covers(known, other.origin->place, other.origin->ticket) || (other.atomic && self.atomic)) continue;
      if (!self.writes && self.site != kNoSite && IsPadding(touch.tile, conflict.tile, conflict.shared))
        continue;
      if (!other.writes && other.site != kNoSite && IsPadding(conflict.tile, touch.tile, conflict.shared))
        continue;
      if (!reported.insert(other.origin->ticket).second) continue;
      const bool is_later = origin->ticket > other.origin->ticket;
      report_({is_later ? other : self, is_later ? self : other, conflict.shared});
    }
    if (!keeps) continue;
    const uint32_t number = index_.Add(touch);
    (number == kept_.size() ? kept_.emplace_back() : kept_[number]) = self;
  }
}

void StreamRaces::Clear() {
  if (sources_.empty()) return;
  index_ = {};
  kept_.clear();
  sources_.clear();
}

}  // namespace pemsim
