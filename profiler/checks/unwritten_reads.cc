#include "profiler/checks/unwritten_reads.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/atomics.h"

namespace pemsim {

void UnwrittenReads::Clear() {
  for (ByteSet& bytes : defined_.local) bytes.Clear();
  heirs_.clear();
}

void UnwrittenReads::OnIssue(const IssueEvent& event) {
  const Spoilage spoilage = ReadsOnlyDefined(event) ? Spoilage{} : Trace(event, defined_);
  for (const Access& access : event.footprint) {
    if (access.writes()) Define(access);
  }
  if (!spoilage.results.empty()) Spoil(event, spoilage);
}

// Judges by spans. A whole allocation that nothing has written is no padding, so that is reported at once.
bool UnwrittenReads::ReadsOnlyDefined(const IssueEvent& event) {
  bool defined = true;
  for (const Access& access : event.footprint) {
    if (access.writes() && !Accumulates(event.instruction) && !IsAtomic(event.instruction, access)) continue;
    const std::optional<ByteRange> gap = defined_.FirstGap(access.space, SpanOf(access));
    if (!gap) continue;
    if (access.space == Space::kGm && defined_.global.IsUntouched(access.base)) {
      Warn({event.site, event.instruction.info->name, Space::kGm, *gap});
    } else {
      defined = false;
    }
  }
  return defined;
}

void UnwrittenReads::Define(const Access& access) {
  if (access.space == Space::kGm) return defined_.global.Write(SpanOf(access));
  ByteSet& bytes = defined_.local[Index(access.space)];
  if (!bytes.HasAll(SpanOf(access)))
    access.ForEachRun([&](Address begin, Address end) { bytes.Add({begin, end}); });
}

void UnwrittenReads::Spoil(const IssueEvent& event, const Spoilage& spoilage) {
  constexpr size_t kMostHeirs = 64;
  const Access& to = *std::ranges::find_if(event.footprint, &Access::writes);
  const FirstRead origin =
      OriginOf({event.site, event.instruction.info->name, spoilage.space, spoilage.source});
  ByteRange hull = spoilage.results.front();
  Bytes total;
  for (const ByteRange& result : spoilage.results) {
    hull = {std::min(hull.begin, result.begin), std::max(hull.end, result.end)};
    total += result.end - result.begin;
    if (to.space != Space::kGm) defined_.local[Index(to.space)].Remove(result);
  }
  if (to.space != Space::kGm) {
    if (heirs_.size() == kMostHeirs) heirs_.erase(heirs_.begin(), heirs_.begin() + kMostHeirs / 2);
    heirs_.push_back({to.space, hull, origin});
    return;
  }
  const Location use{event.site, "they reach global memory here"};
  if (total >= to.Total() && origin.space != Space::kGm) return Warn(origin, use);
  std::shared_ptr<SuspectStore>& suspect = suspects_[origin.site];
  if (!suspect) suspect = std::make_shared<SuspectStore>(SuspectStore{FindingFor(origin, use)});
  // A plain copy cannot end within a block, so it takes along whatever fills the last one.
  const bool rounds_up = event.instruction.info->opcode != Opcode::kUbToGmPadded;
  for (const ByteRange& result : spoilage.results) {
    if (!rounds_up || result.end - result.begin >= Bytes(kBlockBytes))
      defined_.global.AddSuspect(result, suspect);
  }
}

void UnwrittenReads::OnScalar(const ScalarEvent& event) {
  const Access& access = event.access;
  const ByteRange range{access.base, access.base + access.length};
  if (access.space == Space::kGm) {
    if (range.begin >= written_.begin && range.end <= written_.end) return;
    if (access.writes()) return defined_.global.Write(range);
    const ByteRange ahead{range.begin, defined_.global.EndOfAllocation(range)};
    const std::optional<ByteRange> gap = defined_.global.FirstGap(ahead);
    if (gap && gap->begin == range.begin && gap->end >= range.end)
      return Warn({event.site, "the scalar unit", Space::kGm, range});
    written_ = {range.begin, gap ? gap->begin : ahead.end};
    return;
  }
  ByteSet& ub = defined_.local[Index(Space::kUb)];
  if (access.writes()) return ub.Add(range);
  if (!ub.HasAny(range))
    Warn(OriginOf({event.site, "the scalar unit", Space::kUb, range}),
         {event.site, "the scalar unit uses them here"});
}

UnwrittenReads::FirstRead UnwrittenReads::OriginOf(const FirstRead& read) const {
  const auto heir = std::find_if(heirs_.rbegin(), heirs_.rend(), [&](const Heir& one) {
    return one.space == read.space && one.range.Holds(read.range.begin);
  });
  return heir == heirs_.rend() ? read : heir->origin;
}

Finding UnwrittenReads::FindingFor(const FirstRead& origin, const Location& use) const {
  Finding finding{FindingKind::kUninitializedRead,
                  Severity::kWarning,
                  fmt::format("{} reads {}, which nothing has written ({})", origin.who,
                              Describe(origin.space, origin.range), core_.Label()),
                  {{origin.site}}};
  if (use.site != kNoSite && use.site != origin.site) finding.locations.push_back(use);
  return finding;
}

void UnwrittenReads::Warn(const FirstRead& origin, const Location& use) const {
  if (CountAgain(core_.findings, FindingKind::kUninitializedRead, Severity::kWarning, origin.site) == nullptr)
    core_.findings.push_back(FindingFor(origin, use));
}

}  // namespace pemsim
