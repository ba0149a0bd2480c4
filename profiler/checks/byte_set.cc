#include "profiler/checks/byte_set.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pemsim {
namespace {

constexpr uint64_t kAll = UINT64_MAX;

using Bits = std::vector<uint64_t>;

// A run of bits that is not empty, as its first and last words and the bits that it has in them.
struct Run {
  Run(uint64_t begin, uint64_t end)
      : first(begin / 64),
        last((end - 1) / 64),
        head(kAll << begin % 64),
        tail(kAll >> (63 - (end - 1) % 64)) {
    if (first == last) head = tail = head & tail;
  }
  explicit Run(const ByteRange& range) : Run(range.begin.value(), range.end.value()) {}

  bool HasInnerWords() const { return first + 1 < last; }
  bool EndsAreSetIn(const Bits& bits) const {
    return last < bits.size() && ((bits[first] | ~head) & (bits[last] | ~tail)) == kAll;
  }

  // `value` is all zeros or all ones.
  void Assign(Bits& bits, uint64_t value) const {
    if (last >= bits.size()) bits.resize(last + 1);
    bits[first] = (bits[first] & ~head) | (value & head);
    if (HasInnerWords())
      std::memset(&bits[first + 1], static_cast<uint8_t>(value), (last - first - 1) * sizeof value);
    bits[last] = (bits[last] & ~tail) | (value & tail);
  }

  uint64_t first;
  uint64_t last;
  uint64_t head;
  uint64_t tail;
};

}  // namespace

void ByteSet::Add(const ByteRange& range) {
  if (range.end <= first_gap_) return;
  const Run run(range);
  run.Assign(words_, kAll);
  const uint64_t begin = run.first + (words_[run.first] == kAll ? 0 : 1);
  const uint64_t end = run.last + (words_[run.last] == kAll ? 1 : 0);
  if (begin < end) Run(begin, end).Assign(full_, kAll);
  if (range.begin > first_gap_) return;
  uint64_t group = first_gap_.value() / 64 / 64;
  while (group < full_.size() && full_[group] == kAll) ++group;
  const uint64_t word = 64 * group + (group < full_.size() ? std::countr_one(full_[group]) : 0);
  first_gap_ = Address(64 * word + std::countr_one(Word(word)));
}

void ByteSet::Remove(const ByteRange& range) {
  const Run run(range);
  run.Assign(words_, 0);
  Run(run.first, run.last + 1).Assign(full_, 0);
  first_gap_ = std::min(first_gap_, range.begin);
}

void ByteSet::Clear() {
  first_gap_ = Address();
  words_.clear();
  full_.clear();
}

bool ByteSet::HasAllBeyondGap(const ByteRange& range) const {
  const Run run(range);
  if (!run.EndsAreSetIn(words_)) return false;
  if (!run.HasInnerWords()) return true;
  const Run inner(run.first + 1, run.last);
  if (!inner.EndsAreSetIn(full_)) return false;
  uint64_t all = kAll;
  for (uint64_t i = inner.first + 1; i < inner.last; ++i) all &= full_[i];
  return all == kAll;
}

Address ByteSet::FirstWith(bool present, const ByteRange& range) const {
  for (uint64_t at = range.begin.value(); at < range.end.value(); at = (at / 64 + 1) * 64) {
    const uint64_t bits = (present ? Word(at / 64) : ~Word(at / 64)) >> at % 64;
    if (bits != 0) return std::min(range.end, Address(at + std::countr_zero(bits)));
  }
  return range.end;
}

std::optional<ByteRange> ByteSet::FirstGap(const ByteRange& range) const {
  if (range.begin < range.end && HasAll(range)) return std::nullopt;
  const Address begin = FirstWith(false, range);
  if (begin == range.end) return std::nullopt;
  return ByteRange{begin, FirstWith(true, {begin, range.end})};
}

ByteRange ByteSet::RunAround(Address address, const ByteRange& within) const {
  if (!within.Holds(address)) return {};
  Address begin = address;
  for (Bytes step = address - within.begin; step > Bytes(); step = Bytes(step.count() / 2)) {
    if (step <= begin - within.begin && HasAll({begin + step * -1, begin})) begin = begin + step * -1;
  }
  return {begin, FirstWith(false, {address, within.end})};
}

}  // namespace pemsim
