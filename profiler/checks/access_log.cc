#include "profiler/checks/access_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace pemsim {
namespace {

// The most that a config allows an issue queue.
constexpr size_t kLongest = 1024;

// Never 0.
uint64_t HashOfBytes(const Access& access) {
  uint64_t hash = access.base.value();
  for (const int64_t field :
       {access.length.count(), access.inner.count, access.inner.pitch.count(), access.outer.count,
        access.outer.pitch.count(), static_cast<int64_t>(access.skipped[0] + 3 * access.skipped[1])}) {
    hash = std::rotl(hash * 0x9E3779B97F4A7C15, 29) + field;
  }
  return hash * 0x9E3779B97F4A7C15 | 1;
}

}  // namespace

std::string LoggedAccess::Who() const {
  return info == nullptr ? "the scalar unit" : fmt::format("{} on {}", info->name, Name(pipe));
}

void AccessLog::Add(const LoggedAccess& access) {
  if (entries_.size() >= compact_at_) Compact();
  entries_.push_back(access);
  latest_ = access.turn;
  hull_ = {std::min(hull_.begin, access.span.begin), std::max(hull_.end, access.span.end)};
}

void AccessLog::AddOrExtend(const LoggedAccess& access) {
  if (entries_.empty()) return Add(access);
  LoggedAccess& last = entries_.back();
  if (last.turn != access.turn || last.site != access.site || last.span.end != access.span.begin)
    return Add(access);
  last.span.end = access.span.end;
  last.access.length += access.access.length;
  hull_.end = std::max(hull_.end, access.span.end);
}

// What is left of an entry that `range` cuts in two is its upper part.
void AccessLog::Erase(const ByteRange& range) {
  if (!hull_.Meets(range)) return;
  for (LoggedAccess& entry : entries_) {
    if (!entry.span.Meets(range)) continue;
    entry.span = entry.span.end > range.end ? ByteRange{range.end, entry.span.end}
                                            : ByteRange{entry.span.begin, range.begin};
    entry.access.base = entry.span.begin;
    entry.access.length = entry.span.end - entry.span.begin;
  }
  std::erase_if(entries_, [](const LoggedAccess& entry) { return entry.span.end <= entry.span.begin; });
  if (entries_.empty()) Clear();
}

void AccessLog::Clear() {
  entries_.clear();
  latest_ = 0;
  hull_ = AccessLog().hull_;
}

void AccessLog::Compact() {
  std::vector<uint64_t> seen(std::bit_ceil(2 * entries_.size()));
  const int shift = std::countl_zero(seen.size()) + 1;
  auto kept = entries_.rbegin();
  for (auto entry = kept;
       entry != entries_.rend() && kept != entries_.rbegin() + std::min(kLongest, entries_.size()); ++entry) {
    const uint64_t hash = HashOfBytes(entry->access);
    size_t slot = hash >> shift;
    while (seen[slot] != 0 && seen[slot] != hash) slot = (slot + 1) & (seen.size() - 1);
    if (std::exchange(seen[slot], hash) != hash) *kept++ = *entry;
  }
  entries_.erase(entries_.begin(), kept.base());
  compact_at_ = std::max(kShortest, 2 * entries_.size());
}

}  // namespace pemsim
