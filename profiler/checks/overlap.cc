#include "profiler/checks/overlap.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "isa/instruction.h"
#include "support/text.h"

namespace pemsim {
namespace {

// Neighbouring tiles of one matrix are told apart by their columns alone.
bool AreInOtherColumns(const Access& a, const Access& b) {
  int64_t period = 0;
  for (const Repetition& repetition : {a.inner, a.outer, b.inner, b.outer}) {
    if (repetition.count > 1) period = std::gcd(period, repetition.pitch.count());
  }
  if (period == 0) return false;
  const Bytes shift(((b.base - a.base).count() % period + period) % period);
  return shift >= a.length && shift + b.length <= Bytes(period);
}

std::vector<ByteRange> RunsWithin(const Access& access, const ByteRange& window) {
  std::vector<ByteRange> runs;
  access.ForEachRun([&](Address begin, Address end) {
    if (!window.Meets({begin, end})) return;
    if (!runs.empty() && runs.back().begin <= begin && begin <= runs.back().end) {
      runs.back().end = std::max(runs.back().end, end);
    } else {
      runs.push_back({begin, end});
    }
  });
  std::ranges::sort(runs, {}, &ByteRange::begin);
  return runs;
}

}  // namespace

Access SurePart(Access access) {
  if (access.approximate) access.length = std::min(access.length, Bytes(kBlockBytes));
  return access;
}

std::optional<ByteRange> Overlap(const Access& a, const Access& b) {
  if (AreInOtherColumns(a, b)) return std::nullopt;
  const std::vector<ByteRange> first = RunsWithin(SurePart(a), SpanOf(b));
  const std::vector<ByteRange> second = RunsWithin(SurePart(b), SpanOf(a));
  std::optional<ByteRange> shared;
  for (auto i = first.begin(), j = second.begin(); i != first.end() && j != second.end();) {
    if (i->Meets(*j)) {
      if (!shared) shared = {std::max(i->begin, j->begin)};
      shared->end = std::max(shared->end, std::min(i->end, j->end));
    }
    ++(i->end < j->end ? i : j);
  }
  return shared;
}

std::string Describe(Space space, const ByteRange& range) {
  if (space == Space::kGm)
    return fmt::format("{} of GM at {:#x}", Counted((range.end - range.begin).count(), "byte"),
                       range.begin.value());
  return fmt::format("{} bytes {} to {}", Name(space), Grouped((range.begin - Address()).count()),
                     Grouped((range.end - Address()).count() - 1));
}

}  // namespace pemsim
