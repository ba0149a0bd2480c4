#include "profiler/checks/byte_set.h"

#include <algorithm>
#include <bit>

namespace pemsim {
namespace {

constexpr uint64_t kAll = UINT64_MAX;

// A range that is not empty, as its first and last words and the bits that it has in them.
struct Words {
  explicit Words(const ByteRange& range)
      : first(range.begin.value() / 64),
        last((range.end.value() - 1) / 64),
        head(kAll << range.begin.value() % 64),
        tail(kAll >> (63 - (range.end.value() - 1) % 64)) {
    if (first == last) head = tail = head & tail;
  }

  uint64_t first;
  uint64_t last;
  uint64_t head;
  uint64_t tail;
};

}  // namespace

void ByteSet::Add(const ByteRange& range) {
  const Words words(range);
  if (words.last >= words_.size()) words_.resize(words.last + 1);
  words_[words.first] |= words.head;
  for (uint64_t i = words.first + 1; i < words.last; ++i) words_[i] = kAll;
  words_[words.last] |= words.tail;
}

void ByteSet::Remove(const ByteRange& range) {
  const Words words(range);
  if (words.last >= words_.size()) words_.resize(words.last + 1);
  words_[words.first] &= ~words.head;
  for (uint64_t i = words.first + 1; i < words.last; ++i) words_[i] = 0;
  words_[words.last] &= ~words.tail;
}

bool ByteSet::HasAll(const ByteRange& range) const {
  const Words words(range);
  if (words.last >= words_.size()) return false;
  uint64_t all = (words_[words.first] | ~words.head) & (words_[words.last] | ~words.tail);
  for (uint64_t i = words.first + 1; i < words.last; ++i) all &= words_[i];
  return all == kAll;
}

bool ByteSet::HasAny(const ByteRange& range) const { return FirstWith(true, range) < range.end; }

Address ByteSet::FirstWith(bool present, const ByteRange& range) const {
  for (uint64_t at = range.begin.value(); at < range.end.value(); at = (at / 64 + 1) * 64) {
    const uint64_t bits = (present ? Word(at / 64) : ~Word(at / 64)) >> at % 64;
    if (bits != 0) return std::min(range.end, Address(at + std::countr_zero(bits)));
  }
  return range.end;
}

std::optional<ByteRange> ByteSet::FirstGap(const ByteRange& range) const {
  const Address begin = FirstWith(false, range);
  if (begin == range.end) return std::nullopt;
  return ByteRange{begin, FirstWith(true, {begin, range.end})};
}

}  // namespace pemsim
