// TBufPool: a part of a buffer that is handed out again for each stage of a kernel.
#pragma once

#include "queue.h"

namespace AscendC {

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool;

}

namespace pemsim {

// A queue of any type, and how to consume the flags that its FreeTensor calls left raised.
struct QueueFlags {
  void* queue;
  void (*consume)(void*);
};

// Gives memory to a queue, a TBuf or a pool, from an `owner` that is a TPipe or a pool.
struct BufferCarver {
  template <class Queue>
  static PEMSIM_INLINE QueueFlags FlagsOf(Queue& que) {
    return {&que, [](void* queue) { static_cast<Queue*>(queue)->FreeAllEvent(); }};
  }

  template <class Owner, TPosition src, TPosition dst, int32_t depth, auto mask>
  static PEMSIM_INLINE bool Carve(Owner& owner, AscendC::TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
    const uint32_t bytes = WholeBlocks(len);
    que.Assign(owner.template Reserve<AscendC::TQueBind<src, dst, depth, mask>::kPosition>(num, bytes), num, bytes);
    return true;
  }

  template <class Owner, TPosition pos>
  static PEMSIM_INLINE bool Carve(Owner& owner, AscendC::TBuf<pos>& buf, uint32_t len) {
    buf.bytes_ = WholeBlocks(len);
    buf.base_ = owner.template Reserve<pos>(1, buf.bytes_);
    return true;
  }

  template <class Owner, TPosition pos, uint32_t ids>
  static PEMSIM_INLINE bool Carve(Owner& owner, AscendC::TBufPool<pos, ids>& pool, uint32_t len) {
    pool.Assign(owner.template Reserve<pos>(1, WholeBlocks(len)), WholeBlocks(len));
    return true;
  }

  template <class Owner, TPosition pos, uint32_t ids, class Shared>
  static PEMSIM_INLINE bool Carve(Owner& /*owner*/, AscendC::TBufPool<pos, ids>& pool, uint32_t len, const Shared& shared) {
    if (unlikely(shared.start_ + WholeBlocks(len) > shared.end_))
      Unsupported("InitBufPool: the pool is larger than the one whose memory it shares");
    pool.Assign(shared.start_, WholeBlocks(len));
    return true;
  }
};

}  // namespace pemsim

namespace AscendC {

template <TPosition pos, uint32_t bufIDSize>
class TBufPool {
 public:
  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  PEMSIM_INLINE bool InitBuffer(TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
    if (unlikely(queue_count_ == bufIDSize)) pemsim::Unsupported("TBufPool: more queues than its bufIDSize allows");
    queues_[queue_count_++] = pemsim::BufferCarver::FlagsOf(que);
    return pemsim::BufferCarver::Carve(*this, que, num, len);
  }

  template <TPosition bufPos>
  PEMSIM_INLINE bool InitBuffer(TBuf<bufPos>& buf, uint32_t len) {
    return pemsim::BufferCarver::Carve(*this, buf, len);
  }

  template <TPosition poolPos, uint32_t ids, class... Shared>
  PEMSIM_INLINE bool InitBufPool(TBufPool<poolPos, ids>& bufPool, uint32_t len, const Shared&... shareBuf) {
    return pemsim::BufferCarver::Carve(*this, bufPool, len, shareBuf...);
  }

  // Waits for all pipes, since the next stage may put any buffer where these were. The pool's queues must still exist.
  PEMSIM_INLINE void Reset() {
    for (uint32_t i = 0; i < queue_count_; ++i) queues_[i].consume(queues_[i].queue);
    PipeBarrier<PIPE_ALL>();
    Assign(start_, end_ - start_);
  }

 private:
  friend struct pemsim::BufferCarver;

  PEMSIM_INLINE void Assign(uint32_t start, uint32_t bytes) {
    start_ = next_ = start;
    end_ = start + bytes;
    queue_count_ = 0;
  }

  template <TPosition kPosition>
  PEMSIM_INLINE uint32_t Reserve(uint32_t count, uint32_t bytes) {
    static_assert(pemsim::HardwareOf(kPosition) == pemsim::HardwareOf(pos), "the position is not in this pool's buffer");
    const uint32_t address = next_;
    next_ += count * bytes;
    if (unlikely(next_ > end_)) pemsim::Unsupported("TBufPool: its buffers need more than InitBufPool gave it");
    return address;
  }

  uint32_t start_ = 0;
  uint32_t next_ = 0;
  uint32_t end_ = 0;
  uint32_t queue_count_ = 0;
  pemsim::QueueFlags queues_[bufIDSize];
};

}  // namespace AscendC
