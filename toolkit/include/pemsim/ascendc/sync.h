// Flags and barriers within a core, and the pool of event ids.
#pragma once

#include "common.h"

namespace AscendC {

// The value is the pair of pipes, as a flag instruction holds it.
#define PEMSIM_EVENT(from, to) from##_##to = pemsim::FlagMode(PIPE_##from, PIPE_##to)
#define PEMSIM_BOTH_WAYS(a, b) PEMSIM_EVENT(a, b), PEMSIM_EVENT(b, a)
enum class HardEvent : uint8_t {
  PEMSIM_BOTH_WAYS(S, V),
  PEMSIM_BOTH_WAYS(S, M),
  PEMSIM_BOTH_WAYS(S, MTE2),
  PEMSIM_BOTH_WAYS(S, MTE3),
  PEMSIM_BOTH_WAYS(S, FIX),
  PEMSIM_BOTH_WAYS(V, M),
  PEMSIM_BOTH_WAYS(V, MTE1),
  PEMSIM_BOTH_WAYS(V, MTE2),
  PEMSIM_BOTH_WAYS(V, MTE3),
  PEMSIM_BOTH_WAYS(M, MTE1),
  PEMSIM_BOTH_WAYS(M, MTE2),
  PEMSIM_BOTH_WAYS(M, FIX),
  PEMSIM_BOTH_WAYS(MTE1, MTE2),
  PEMSIM_BOTH_WAYS(MTE1, MTE3),
  PEMSIM_BOTH_WAYS(MTE1, FIX),
  PEMSIM_BOTH_WAYS(MTE2, MTE3),
  PEMSIM_BOTH_WAYS(MTE2, FIX),
  PEMSIM_BOTH_WAYS(MTE3, FIX),
  PEMSIM_EVENT(V, V),
  MAX = pemsim::FlagMode(PIPE_FIX, PIPE_FIX),
};
#undef PEMSIM_EVENT
#undef PEMSIM_BOTH_WAYS

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;

template <HardEvent event>
PEMSIM_INLINE void SetFlag(int32_t eventID) {
  pemsim::EmitMode<pemsim::Opcode::kSetFlag, static_cast<uint32_t>(event)>(eventID);
}

template <HardEvent event>
PEMSIM_INLINE void WaitFlag(int32_t eventID) {
  pemsim::EmitMode<pemsim::Opcode::kWaitFlag, static_cast<uint32_t>(event)>(eventID);
}

template <pipe_t pipe>
PEMSIM_INLINE void PipeBarrier() {
  pemsim::EmitMode<pemsim::Opcode::kBarrier, pipe>();
}

template <pipe_t src, pipe_t dst>
struct TQueSync {
  PEMSIM_INLINE void SetFlag(TEventID id) const {
    pemsim::EmitMode<pemsim::Opcode::kSetFlag, pemsim::FlagMode(src, dst)>(id);
  }
  PEMSIM_INLINE void WaitFlag(TEventID id) const {
    pemsim::EmitMode<pemsim::Opcode::kWaitFlag, pemsim::FlagMode(src, dst)>(id);
  }
};

}  // namespace AscendC

namespace pemsim {

using AscendC::HardEvent;

constexpr HardEvent EventOf(pipe_t from, pipe_t to) { return static_cast<HardEvent>(FlagMode(from, to)); }

// The ids of one pair of pipes, a bit each.
struct EventIds {
  uint8_t taken;
  uint8_t taken_by_user;  // The others belong to queues, and have a flag raised that nothing has waited for.

  PEMSIM_INLINE uint32_t Lowest() const {
    const uint32_t id = __builtin_ctz(~uint32_t{taken});
    if (unlikely(id >= kEventIds)) {
      Trap<TrapKind::kHang>(
          "all 8 event ids of this pair of pipes are in use, and a card would hang. Use fewer queue buffers "
          "at one "
          "position, or call FreeAllEvent or ReleaseEventID");
    }
    return id;
  }

  PEMSIM_INLINE uint32_t Take() {
    const uint32_t id = Lowest();
    taken |= 1U << id;
    return id;
  }

  PEMSIM_INLINE void Release(uint32_t id) { taken &= ~(1U << id); }
};

inline EventIds event_ids[static_cast<int>(HardEvent::MAX)];

PEMSIM_INLINE EventIds& IdsOf(HardEvent event) { return event_ids[static_cast<int>(event)]; }

// Raises a flag under a fresh id, which the matching Consume() gives back.
template <HardEvent kEvent>
PEMSIM_INLINE uint32_t Signal() {
  const uint32_t id = IdsOf(kEvent).Take();
  AscendC::SetFlag<kEvent>(static_cast<int32_t>(id));
  return id;
}

template <HardEvent kEvent>
PEMSIM_INLINE void Consume(uint32_t id) {
  IdsOf(kEvent).Release(id);
  AscendC::WaitFlag<kEvent>(static_cast<int32_t>(id));
}

// Library code's own wait of one pipe for another. It takes the id that the documents reserve.
template <HardEvent kEvent>
PEMSIM_INLINE void Handover() {
  EmitMode<Opcode::kSetFlag, static_cast<uint32_t>(kEvent) | kIntrinsic>(EVENT_ID7);
  AscendC::WaitFlag<kEvent>(EVENT_ID7);
}

}  // namespace pemsim
