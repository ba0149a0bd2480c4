#include "runtime/markers.h"

#include <fmt/core.h>

#include <algorithm>

#include "profiler/collect/session.h"
#include "runtime/runtime.h"

namespace pemsim {
namespace {

constexpr std::string_view kDefaultDomain = "default";
constexpr int32_t kLastLane = 99;

std::string CheckedText(const char* text, const char* what) {
  constexpr size_t kLongest = 254;
  std::string checked = &Out(text, what);
  if (checked.size() <= kLongest) return checked;
  throw AclFailure(ACL_ERROR_INVALID_PARAM,
                   fmt::format("{} has {} bytes, and may have {}", what, checked.size(), kLongest));
}

}  // namespace

void* Markers::CreateDomain(const char* name) {
  const std::string text = CheckedText(name, "the name");
  if (text.empty() || text == kDefaultDomain)
    throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("a domain cannot be called \"{}\"", text));
  return const_cast<void*>(*live_domains_.insert(&*names_.insert(text).first).first);
}

void Markers::DestroyDomain(void* domain) { live_domains_.erase(domain); }

std::shared_ptr<Markers::Range> Markers::Describe(void* domain, const char* message, aclrtStream stream) {
  Observer* observer = Runtime::observer();
  if (observer == nullptr && !runtime_.session()) return nullptr;
  if (domain != nullptr && !live_domains_.contains(domain))
    throw AclFailure(ACL_ERROR_INVALID_PARAM, "the domain was never created, or has been destroyed");
  RangeName name{domain == nullptr ? std::string(kDefaultDomain) : *static_cast<const std::string*>(domain),
                 CheckedText(message, "the message")};
  if (observer != nullptr && !observer->IsDomainEnabled(name.domain)) return nullptr;
  const auto place = stream == nullptr ? std::nullopt : std::optional(runtime_.PlaceOf(stream));
  const int32_t lane = free_lanes_.empty() ? static_cast<int32_t>(open_.size()) : *free_lanes_.begin();
  return std::make_shared<Range>(
      Range{++last_id_, std::move(name), place, std::this_thread::get_id(), runtime_.session(), lane});
}

void Markers::Record(Range& range, Marker::Kind kind, std::optional<Cycles> reached) {
  using enum HostRangeKind;
  const bool on_stream = reached.has_value();
  if (Observer* observer = Runtime::observer()) {
    observer->OnMarker({kind, range.id, range.name.name, range.name.domain,
                        on_stream ? runtime_.Shown(*reached, *reached).start : runtime_.wall_clock.Now(),
                        on_stream ? range.place : std::nullopt});
  }
  if (!range.session) return;
  HostLog& log = range.session->host();
  Cycles& start = on_stream ? range.stream_start : range.host_start;
  const Cycles time = on_stream ? log.Reach(*reached) : log.now();
  if (kind != Marker::Kind::kEnd) start = time;
  if (kind == Marker::Kind::kStart) return;
  const bool is_mark = kind == Marker::Kind::kMark;
  log.AddNamed({.name = range.name.name,
                .depth = std::min(range.lane, kLastLane),
                .start = start,
                .end = time,
                .kind = on_stream ? (is_mark ? kStreamMark : kStreamRange) : (is_mark ? kMark : kRange),
                .domain = range.name.domain});
}

void Markers::Announce(const std::shared_ptr<Range>& range, Marker::Kind kind) {
  Record(*range, kind, std::nullopt);
  if (range->place)
    runtime_.Enqueue(*range->place, std::make_unique<Callback>([this, range, kind](const Task& task) {
      Record(*range, kind, task.start);
    }));
}

void Markers::Mark(void* domain, const char* message, aclrtStream stream) {
  if (const auto mark = Describe(domain, message, stream)) Announce(mark, Marker::Kind::kMark);
}

uint64_t Markers::Start(void* domain, const char* message, aclrtStream stream) {
  const std::shared_ptr<Range> range = Describe(domain, message, stream);
  if (!range) return 0;
  free_lanes_.erase(range->lane);
  open_[range->id] = range;
  Announce(range, Marker::Kind::kStart);
  return range->id;
}

void Markers::End(uint64_t id) {
  if (id == 0) return;
  const auto open = open_.extract(id);
  if (!open) throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("range {} never began, or has ended", id));
  free_lanes_.insert(open.mapped()->lane);
  Announce(open.mapped(), Marker::Kind::kEnd);
}

void Markers::EndAll() {
  while (!open_.empty()) End(open_.rbegin()->first);
}

std::vector<RangeName> Markers::Around(StreamPlace place) const {
  std::vector<RangeName> names;
  for (const auto& [id, range] : open_) {
    const bool applies = range->thread == std::this_thread::get_id() || range->place == place;
    if (applies && std::ranges::count(names, range->name) == 0) names.push_back(range->name);
  }
  return names;
}

}  // namespace pemsim
