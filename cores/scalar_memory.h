// Loads, stores and instruction fetch of the scalar unit.
#pragma once

#include <optional>
#include <vector>

#include "cores/scalar_clock.h"
#include "memory/cache_tags.h"
#include "memory/data_cache.h"

namespace pemsim {

class ScalarMemory {
 public:
  struct Grant {
    Outcome outcome = Outcome::kDone;
    std::byte* bytes = nullptr;
    Cycles latency;  // Until a loaded value can be used.
  };

  ScalarMemory(CoreState& core, ScalarClock& clock, const Image& image);

  // Resets the statics, and writes the frame with the launch's arguments.
  void StartBlock(int64_t group, int64_t sub_block);
  // Writes the data cache back. The clock must not be ahead.
  void FinishBlock();

  // The common case: the core's own memory, in the data cache. Null otherwise.
  [[gnu::always_inline]] std::byte* Nearby(Address address, uint64_t size, Direction direction) {
    std::byte* bytes = Private(address, size, direction);
    return bytes != nullptr && dcache_.HitsPrivate(address) ? bytes : nullptr;
  }

  // Any access. Stalls the clock for a miss, and throws KernelFault for a bad address.
  Grant Reach(Address address, int64_t size, Direction direction);

  // Moves `value` to or from global memory, past the data cache.
  Outcome Bypass(const Access& access, uint64_t& value);

  Outcome FlushDataCache(std::optional<Address> line);

  // Code is fetched in pieces, numbered by this.
  uint64_t PieceOf(Address pc) const { return icache_.NumberOf(pc); }
  void Fetch(Address pc);

  // For printf: untimed, and past the data cache. Empty for a bad address.
  std::optional<std::byte> Peek(Address address);

  bool HoldsStale(Address address) const { return dcache_.HoldsStale(address); }
  // A hash of the statics, and of the stack from `stack_pointer` up.
  size_t Digest(Address stack_pointer) const;

 private:
  struct Window {
    Address base;
    uint64_t size = 0;
    std::byte* bytes = nullptr;

    std::byte* Find(Address address, uint64_t length) const {
      const uint64_t offset = address.value() - base.value();
      return offset < size && length <= size - offset ? bytes + offset : nullptr;
    }
  };

  std::byte* Private(Address address, uint64_t size, Direction direction) const {
    if (std::byte* bytes = stack_.Find(address, size)) return bytes;
    if (std::byte* bytes = variables_.Find(address, size)) return bytes;
    return direction == Direction::kRead ? constants_.Find(address, size) : nullptr;
  }

  Grant ReachPrivate(Address address, std::byte* bytes);
  void Report(ScalarEvent::Kind kind, const Access& access, std::byte* bytes);
  Grant ReachUb(const Access& access);
  Grant ReachForDebugging(const Access& access);
  Grant ReachGlobal(const Access& access);
  void NoteSkipped(const Access& access);

  CoreState& core_;
  ScalarClock& clock_;
  const Image& image_;
  CacheTags icache_;
  DataCache dcache_;
  std::vector<std::byte> variable_bytes_;
  Window stack_;
  Window variables_;
  Window constants_;
};

}  // namespace pemsim
