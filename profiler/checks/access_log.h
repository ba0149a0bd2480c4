// The recent accesses of one pipe, to one memory, in one direction.
#pragma once

#include <vector>

#include "isa/instruction.h"
#include "profiler/checks/overlap.h"
#include "sim/vector_clock.h"

namespace pemsim {

struct LoggedAccess {
  Epoch epoch;  // Its place among the instructions of its pipe.
  ByteRange span;
  Site site;
  Pipe pipe;
  bool atomic;
  bool has_unit_flag;
  const InstructionInfo* info;  // Null for a scalar load or store.
  Access access;
  bool is_intrinsic = false;
  bool covered = false;  // A scalar store that automatic synchronisation orders.

  // "VADD on VECTOR", "the scalar unit".
  std::string Who() const;
  std::string_view Verb() const { return access.writes() ? "writes" : "reads"; }
};

// Its size is bounded: an access stands for earlier ones of the same bytes by the same site, and one that is
// further back than any issue queue is deep has ended before the next instruction can be issued.
class AccessLog {
 public:
  void Add(const LoggedAccess& access);
  // For scalar stores: lengthens the last entry if `access` carries on from it. Do not mix it with Add.
  void AddOrExtend(const LoggedAccess& access);
  // Forgets the bytes of `range`. Every entry must be contiguous.
  void Erase(const ByteRange& range);
  void Clear();

  bool HasAfter(Epoch epoch) const { return latest_ > epoch; }
  const ByteRange& hull() const { return hull_; }

  // The latest entry after `epoch` whose span meets `span` and that `accepts`, or null.
  template <class Accepts>
  const LoggedAccess* Find(Epoch epoch, const ByteRange& span, Accepts accepts) const {
    if (!HasAfter(epoch) || !hull_.Meets(span)) return nullptr;
    if (growing_ && growing_->span.Meets(span) && accepts(*growing_)) return &*growing_;
    for (Slot at = newest_; at != kNone && links_[at].epoch > epoch; at = links_[at].older) {
      if (links_[at].span.Meets(span) && accepts(entries_[at])) return &entries_[at];
    }
    return nullptr;
  }

 private:
  using Slot = uint16_t;
  static constexpr Slot kNone = UINT16_MAX;

  // All that a search or a repeated access reads of an entry, so that a kernel's loop stays in the host's
  // cache.
  struct Link {
    Epoch epoch;
    ByteRange span;
    uint64_t hash;
    Slot older;
    Slot newer;
    Slot next_in_bucket;
  };

  Slot& BucketOf(uint64_t hash) { return buckets_[(hash >> 48) & (buckets_.size() - 1)]; }
  void AddToBucket(Slot slot);
  // Gives a new entry a slot that is not yet in the order of age.
  Slot Insert(const LoggedAccess& access, uint64_t hash);
  void Unlink(Slot slot);
  void Widen(const LoggedAccess& access);

  Epoch latest_ = 0;
  ByteRange hull_{Address(UINT64_MAX), Address()};
  Slot newest_ = kNone;
  Slot oldest_ = kNone;
  std::vector<Link> links_;
  std::vector<Slot> buckets_;
  std::vector<LoggedAccess> entries_;
  std::optional<LoggedAccess> growing_;  // The newest of AddOrExtend, which has no slot yet.
};

}  // namespace pemsim
