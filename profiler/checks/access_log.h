// The recent accesses of one pipe, to one memory, in one direction.
#pragma once

#include <vector>

#include "isa/instruction.h"
#include "profiler/checks/overlap.h"

namespace pemsim {

// The place of an instruction among those of its pipe, from 1.
using Turn = uint64_t;

struct LoggedAccess {
  Turn turn;
  ByteRange span;
  Site site;
  Pipe pipe;
  bool atomic;
  bool has_unit_flag;
  const InstructionInfo* info;  // Null for a scalar load or store.
  Access access;
  bool covered = false;  // A scalar store that automatic synchronisation orders.

  // "VADD on VECTOR", "the scalar unit".
  std::string Who() const;
  std::string_view Verb() const { return access.writes() ? "writes" : "reads"; }
};

// Its size is bounded: an access stands for earlier ones of the same bytes, and one that is further back than
// any issue queue is deep has ended before the next instruction can be issued.
class AccessLog {
 public:
  void Add(const LoggedAccess& access);
  // For scalar stores: lengthens the last entry if `access` carries on from it.
  void AddOrExtend(const LoggedAccess& access);
  // Forgets the bytes of `range`. Every entry must be contiguous.
  void Erase(const ByteRange& range);
  void Clear();

  bool HasAfter(Turn turn) const { return latest_ > turn; }
  const ByteRange& hull() const { return hull_; }

  // The latest entry after `turn` whose span meets `span` and that `accepts`, or null.
  template <class Accepts>
  const LoggedAccess* Find(Turn turn, const ByteRange& span, Accepts accepts) const {
    if (!HasAfter(turn) || !hull_.Meets(span)) return nullptr;
    for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->turn > turn; ++entry) {
      if (entry->span.Meets(span) && accepts(*entry)) return &*entry;
    }
    return nullptr;
  }

 private:
  static constexpr size_t kShortest = 32;

  void Compact();

  Turn latest_ = 0;
  ByteRange hull_{Address(UINT64_MAX), Address()};
  std::vector<LoggedAccess> entries_;
  size_t compact_at_ = kShortest;
};

}  // namespace pemsim
