// What all Matmul objects on one cube core share: buffers, and flags that are raised but not yet awaited.
#pragma once

#include "../ascendc/copy.h"
#include "../ascendc/pipe.h"
#include "job.h"

namespace pemsim::mm {

// The two flags whose ids the documents reserve.
template <HardEvent kEvent>
class PendingFlags {
 public:
  // It must be down.
  PEMSIM_INLINE void Raise(uint32_t which) {
    raised_[which] = true;
    AscendC::SetFlag<kEvent>(static_cast<int32_t>(EVENT_ID6 + which));
  }

  PEMSIM_INLINE void Await(uint32_t which) {
    if (!raised_[which]) return;
    raised_[which] = false;
    AscendC::WaitFlag<kEvent>(static_cast<int32_t>(EVENT_ID6 + which));
  }

  PEMSIM_INLINE bool IsUp(uint32_t which) const { return raised_[which]; }

  // Moves it on to the present point, whether it is up or down.
  PEMSIM_INLINE void Renew(uint32_t which) {
    Await(which);
    Raise(which);
  }

  PEMSIM_INLINE void AwaitBoth() {
    Await(0);
    Await(1);
  }

  PEMSIM_INLINE void HandOver() {
    Renew(0);
    Await(0);
  }

 private:
  bool raised_[2] = {};
};

// Lets MTE2 overwrite part of L1 once MTE1 has read it, with one flag however many parts there are. Time
// counts the parts that have been taken up for reading.
class L1Reads {
 public:
  PEMSIM_INLINE uint32_t Tick() { return ++now_; }

  // Every read that was stamped before the call must have been issued.
  PEMSIM_INLINE void AwaitUpTo(uint32_t time) {
    if (time <= finished_) return;
    flag_.Await(0);
    finished_ = flagged_;
    if (time > finished_) AwaitAll();
    if (now_ > finished_) flag_.Raise(0);
    flagged_ = now_;
  }

  PEMSIM_INLINE void AwaitAll() {
    if (now_ > finished_) flag_.HandOver();
    flagged_ = finished_ = now_;
  }

 private:
  uint32_t now_ = 0, flagged_ = 0, finished_ = 0;
  PendingFlags<HardEvent::MTE1_MTE2> flag_;
};

// A stretch of L1 or L0C, taken from TPipe, that objects use in turn.
template <Hardware kBuffer>
class Arena {
 public:
  // Where `bytes` may be used. Nothing that TPipe has handed out to others is overlapped.
  PEMSIM_INLINE uint32_t Share(uint32_t bytes) {
    if (next() < end_ || start_ == end_ || (start_ + bytes > end_ && next() > end_)) start_ = end_ = next();
    if (start_ + bytes > end_) next() = end_ = start_ + bytes;
    return start_;
  }

  // As Share, but apart from earlier users while `capacity` allows.
  PEMSIM_INLINE uint32_t Prefer(uint32_t bytes, uint32_t capacity) {
    if (start_ == end_ || next() != end_ || end_ + bytes > capacity) return Share(bytes);
    next() = end_ += bytes;
    return end_ - bytes;
  }

 private:
  static PEMSIM_INLINE uint32_t& next() { return next_address[static_cast<int>(kBuffer)]; }

  uint32_t start_ = 0, end_ = 0;
};

struct CubeState {
  // Makes each pipe wait for all that earlier objects left to the next.
  __attribute__((noinline)) void Drain() {
    reads.AwaitAll();
    DropPrefetch(0);
    DropPrefetch(1);
    inputs_free.AwaitBoth();
    sums_free.AwaitBoth();
    LeaveUnitFlags();
  }

  // No read will order a prefetch that is given up before the next copy into its place.
  PEMSIM_INLINE void DropPrefetch(uint32_t which) {
    if (!filled.IsUp(which)) return;
    filled.Await(which);
    AscendC::PipeBarrier<PIPE_MTE2>();
  }

  PEMSIM_INLINE void LeaveUnitFlags() {
    if (under_unit_flags) sums_free.HandOver();
    under_unit_flags = false;
  }

  Arena<Hardware::L1> l1;
  Arena<Hardware::L0C> l0c;
  L1Reads reads;
  PendingFlags<HardEvent::MTE2_MTE1> filled;  // Of B and of A.
  PendingFlags<HardEvent::M_MTE1> inputs_free;
  PendingFlags<HardEvent::FIX_M> sums_free;
  uint8_t input_slot = 0;
  uint8_t bias_slot = 0;          // The input slot of the latest Mmad that read the bias table.
  bool under_unit_flags = false;  // The latest Fixpipe raised no flag in `sums_free`.
  const void* owner = nullptr;    // The engine whose data is in L1.
  uint32_t owner_sums_start = 0, owner_sums_end = 0;
};

inline CubeState cube;

}  // namespace pemsim::mm
