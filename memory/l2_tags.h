// The tags of L2, laid out so that a lookup is a few SIMD operations on two lines of the host's cache.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>

#include "config/interleave.h"
#include "memory/host_pages.h"
#include "memory/replacement/lru.h"
#include "memory/replacement/random.h"
#include "memory/replacement/srrip.h"
#include "sim/units.h"

namespace pemsim {

class L2Tags {
 public:
  // What the memory system keeps for each set. All zeros at first.
  struct SetState {
    Cycles filled;     // When the last of its fills ends.
    Cycles line_free;  // When the line of its latest request can serve another.
    Cycles last_done;  // This and the rest describe its latest request.
    uint32_t last_tag;
    int16_t last_core;
    uint8_t filled_way;  // 1 + the way whose fill ends at `filled`, or 0.
  };

  // Where a line is, or would be.
  struct Place {
    std::byte* set;
    int64_t set_index;
    uint32_t tag;

    SetState& state() const { return *reinterpret_cast<SetState*>(set); }
  };

  struct Lookup {
    bool hit;
    bool writes_back;  // One line goes to HBM.
    uint32_t way;
  };

  // `line_size` must be a power of two, and `ways` at most 64.
  L2Tags(int64_t sets, int64_t ways, Bytes line_size, Replacement policy = Replacement::kLru,
         AddressHash hash = AddressHash::kNone)
      : sets_(static_cast<uint64_t>(sets)),
        set_bits_(std::has_single_bit(sets_) ? std::countr_zero(sets_) : -1),
        line_bits_(std::countr_zero(static_cast<uint64_t>(line_size.count()))),
        ways_(static_cast<uint32_t>(ways)),
        groups_(DivideUp(ways, replacement::kLanes)),
        set_size_((groups_ + 1) * static_cast<int64_t>(sizeof(Words))),
        policy_(policy),
        hash_(hash),
        storage_(HostPages::Table(Bytes(set_size_ * sets))),
        fills_(HostPages::Zeroed(Bytes(sizeof(Cycles)) * sets * ways)) {}

  // `kIsPlain` says that the policy is LRU, and that there is no hash.
  template <bool kIsPlain = false>
  [[gnu::always_inline]] Place PlaceOf(Address address) const {
    const uint64_t number = address.value() >> line_bits_;
    const uint64_t above = set_bits_ >= 0 ? number >> set_bits_ : number / sets_;
    uint64_t set = number - above * sets_;
    if (!kIsPlain && hash_ == AddressHash::kXor) [[unlikely]] {
      const uint64_t folded = XorFolded(above, sets_);
      // An exclusive or could leave the range of other numbers of sets.
      set = (set_bits_ >= 0 ? set ^ folded : set + folded) % sets_;
    }
    const auto index = static_cast<int64_t>(set);
    return {storage_.data() + index * set_size_, index,
            static_cast<uint32_t>(above) << replacement::kTagShift};
  }

  // Tells the host that the set will be needed.
  template <bool kIsPlain>
  [[gnu::always_inline]] void Expect(Address address) const {
    const std::byte* set = PlaceOf<kIsPlain>(address).set;
    __builtin_prefetch(set, 1);
    __builtin_prefetch(set + set_size_ - 1, 1);
  }

  // The policy does not learn of it.
  bool Holds(const Place& place) const { return Find(place).word != 0; }

  // Uses the line, allocating it on a miss. A full set then writes back the dirty line of least worth, which
  // stays unless it is the victim.
  template <bool kIsPlain = false>
  [[gnu::always_inline]] Lookup Touch(const Place& place, bool dirties) {
    if (kIsPlain) return Touch(policies_.ofLru, place, dirties);
    switch (policy_) {
#define PEMSIM_CASE(Policy, name) \
  case Replacement::k##Policy:    \
    return Touch(policies_.of##Policy, place, dirties);
      PEMSIM_REPLACEMENTS(PEMSIM_CASE)
#undef PEMSIM_CASE
    }
    __builtin_unreachable();
  }

  // When the fill of a way's line ends, or any time in the past if it has.
  Cycles FillEnd(const Place& place, uint32_t way) const {
    return place.state().filled_way == way + 1 ? place.state().filled : StoredFillEnd(place, way);
  }

  // A set seldom has two fills under way, so it keeps the last one itself. `now` must not decrease.
  [[gnu::always_inline]] void SetFillEnd(const Place& place, uint32_t way, Cycles now, Cycles end) {
    SetState& set = place.state();
    const bool is_filling = set.filled > now;
    if (is_filling) {
      if (set.filled_way != 0) StoredFillEnd(place, set.filled_way - 1) = set.filled;
      StoredFillEnd(place, way) = end;
    }
    set.filled_way = end > set.filled ? way + 1 : 0;
    set.filled = std::max(set.filled, end);
  }

 private:
  using Words = replacement::Words;
  using Ways = replacement::Ways;
  static constexpr uint32_t kDirty = replacement::kDirty;
  static constexpr uint32_t kTag = ~(replacement::kWorth | kDirty);
  static_assert(sizeof(SetState) <= sizeof(Words));

  struct Policies {
#define PEMSIM_MEMBER(Policy, name) replacement::Policy of##Policy;
    PEMSIM_REPLACEMENTS(PEMSIM_MEMBER)
#undef PEMSIM_MEMBER
  };

  Ways WaysOf(const Place& place) const { return {reinterpret_cast<Words*>(place.set) + 1, groups_, ways_}; }

  Cycles& StoredFillEnd(const Place& place, uint32_t way) const {
    return reinterpret_cast<Cycles*>(fills_.data())[place.set_index * ways_ + way];
  }

  struct Found {
    uint32_t way;
    uint32_t word;  // 0 if the set lacks the line.
  };

  [[gnu::always_inline]] Found Find(const Place& place) const {
    const Ways ways = WaysOf(place);
    const uint32_t way = ways.First(kTag, place.tag);
    return {way, way < ways.count ? ways.Get(way) : 0};
  }

  [[gnu::always_inline]] Lookup Touch(auto& policy, const Place& place, bool dirties) {
    const Ways ways = WaysOf(place);
    const auto [found_way, found] = Find(place);
    const uint32_t line = place.tag | (found & kDirty) | (dirties ? kDirty : 0);
    if (found != 0) {
      policy.OnHit(ways, found, line);
      return {true, false, found_way};
    }
    const uint32_t way = policy.Victim(ways);
    const uint32_t victim = ways.Get(way);
    const bool writes_back = (victim & kDirty) != 0 || (victim != 0 && CleanOne(ways));
    policy.OnFill(ways, way, line);
    return {false, writes_back, way};
  }

  // False if no line is dirty.
  [[gnu::always_inline]] static bool CleanOne(const Ways& ways) {
    Words least = UINT32_MAX;
#pragma nounroll
    for (int64_t group = 0; group < ways.group_count; ++group) {
      const Words words = ways.groups[group];
      least = __builtin_elementwise_min(least, (words & kDirty) != 0 ? words & ~kTag : least);
    }
    const uint32_t state = __builtin_reduce_min(least);
    if (state == UINT32_MAX) return false;
    const uint32_t way = ways.First(~kTag, state);
    ways.Set(way, ways.Get(way) & ~kDirty);
    return true;
  }

  uint64_t sets_;
  int set_bits_;  // Negative unless the number of sets is a power of two.
  int line_bits_;
  uint32_t ways_;
  int64_t groups_;
  int64_t set_size_;
  Replacement policy_;
  AddressHash hash_;
  Policies policies_;
  HostPages storage_;
  HostPages fills_;
};

}  // namespace pemsim
