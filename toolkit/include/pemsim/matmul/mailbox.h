// How a vector core and its cube core talk: a ring of requests and one reply, in the system workspace. Scalar
// caches are not coherent, so the writer and the reader each flush the lines concerned.
#pragma once

#include "../ascendc/copy.h"
#include "../ascendc/sync.h"
#include "../ascendc/system.h"
#include "job.h"

namespace pemsim::mm {

enum class Command : uint8_t {
  kIterate,
  kStore,
  kIterateAll,
  kIterateBatch,
  kEnd,
  kCopyToL1,
  kNothing,
  kQuit
};

// How much of a request's work its replies report.
enum class Replies : uint8_t { kNone, kAtEnd, kAfterEachPart };

struct Order {
  Command command;
  Replies replies;
  uint8_t object;
  uint8_t vector_cores;  // In the block. The cube core has no other way to know.
  bool retiles;
  bool restarts;
  bool accumulates;
  bool paired;  // Both vector cores ask for it, and it is done once, as the first one asked.
  Target target;
};

struct L1Copy {
  uint64_t to, from;
  uint32_t nd2nz_element_size;  // 0 for a copy by bursts.
  uint16_t params[8];
};

struct alignas(256) Request {
  uint64_t stamp;  // Written last: StampOf its number.
  Order order;
  Job job;
  union {
    Batch batch;
    L1Copy copy;
  };
};

constexpr uint32_t kRingSize = 16;
constexpr uint32_t kFlushStep = 64;

// Unlike whatever else the workspace may have held. The cube core wipes the stamps when a vector core quits.
constexpr uint64_t StampOf(uint32_t number) { return uint64_t{0x6D61746D} << 32 | number; }

// A reply only ever grows: it says that `parts` parts of request `number`, and all earlier requests, are
// done.
constexpr uint64_t ProgressOf(uint32_t number, uint32_t parts) { return uint64_t{number} << 32 | parts; }

struct Mailbox {
  alignas(512) uint64_t progress;
  alignas(512) Request ring[kRingSize];
};

PEMSIM_INLINE void Flush(const void* start, uint32_t bytes = 1) {
  asm volatile("" ::: "memory");
  for (uint32_t offset = 0; offset < bytes; offset += kFlushStep) {
    AscendC::DataCacheCleanAndInvalid<uint8_t, AscendC::CacheLine::SINGLE_CACHE_LINE>(
        GlobalAt<uint8_t>(reinterpret_cast<uint64_t>(start) + offset));
  }
  asm volatile("" ::: "memory");
}

PEMSIM_INLINE uint64_t ReadFresh(const uint64_t& word) {
  Flush(&word);
  return word;
}

PEMSIM_INLINE void Publish(uint64_t& word, uint64_t value) {
  word = value;
  Flush(&word);
}

// The lines of a request after its first.
PEMSIM_INLINE void FlushBody(const Request& request) {
  const Command command = request.order.command;
  const uint32_t end = command == Command::kIterateBatch || command == Command::kCopyToL1
                           ? sizeof(Request)
                           : __builtin_offsetof(Request, batch);
  Flush(reinterpret_cast<const uint8_t*>(&request) + kFlushStep, end - kFlushStep);
}

// Each vector core of the launch has an equal share of the workspace: its mailbox, then room for matrices
// from and to UB.
PEMSIM_INLINE uint64_t ShareSize() {
  return kSystemWorkspaceBytes / (2 * AscendC::GetBlockNum()) / 512 * 512;
}

PEMSIM_INLINE Mailbox* MailboxOf(uint8_t* workspace, int64_t vector_core) {
  if (unlikely(workspace == nullptr)) {
    Unsupported(
        "REGIST_MATMUL_OBJ: there is no system workspace. Mark the kernel's parameter with "
        "__kfc_workspace__, "
        "call SetSysWorkspace, or define ASCENDC_CUBE_ONLY");
  }
  if (unlikely(ShareSize() < sizeof(Mailbox)))
    Unsupported("REGIST_MATMUL_OBJ: the system workspace is too small for this many blocks");
  return reinterpret_cast<Mailbox*>(workspace + (2 * get_block_idx() + vector_core) * ShareSize());
}

// A reply that is due once the fixpipe has reached this point. Sending it holds up the scalar unit, so it is
// put off until the pipes have been given more work, or there is none.
class OwedReply {
 public:
  PEMSIM_INLINE void Owe(Mailbox* mailbox, uint64_t progress) {
    Settle();
    AscendC::SetFlag<HardEvent::FIX_S>(EVENT_ID7);
    mailbox_ = mailbox;
    progress_ = progress;
  }

  PEMSIM_INLINE void Settle() {
    if (mailbox_ == nullptr) return;
    AscendC::WaitFlag<HardEvent::FIX_S>(EVENT_ID7);
    Publish(mailbox_->progress, progress_);
    mailbox_ = nullptr;
  }

 private:
  Mailbox* mailbox_ = nullptr;
  uint64_t progress_ = 0;
};

// A vector core's end of its mailbox.
class Channel {
 public:
  PEMSIM_INLINE void Open(uint8_t* workspace) {
    *this = {};
    mailbox_ = MailboxOf(workspace, get_subblockid());
    Publish(mailbox_->progress, 0);
  }

  // Returns the request's number. The cube core sees everything that this core has copied out before.
  __attribute__((noinline)) uint32_t Post(Order order, const Job* job, const void* extra = nullptr,
                                          uint32_t extra_size = 0) {
    if (unlikely(mailbox_ == nullptr))
      Unsupported("Matmul: REGIST_MATMUL_OBJ must come first, and its scope must still be open");
    const uint32_t number = posted_++;
    // Half way round the ring a reply is asked for, so that there is one to wait for before a request is
    // overwritten.
    if (number % (kRingSize / 2) == kRingSize / 2 - 1 && order.replies == Replies::kNone)
      order.replies = Replies::kAtEnd;
    if (number >= kRingSize) AwaitEnd(number - kRingSize);
    order.vector_cores = get_subblockdim();
    Request& request = mailbox_->ring[number % kRingSize];
    request.order = order;
    if (job != nullptr) request.job = *job;
    if (extra != nullptr) __builtin_memcpy(&request.batch, extra, extra_size);
    FlushBody(request);
    Handover<HardEvent::MTE3_S>();
    Publish(request.stamp, StampOf(number));
    return number;
  }

  PEMSIM_INLINE void Await(uint64_t progress) {
    while (seen_ < progress) seen_ = ReadFresh(mailbox_->progress);
  }
  PEMSIM_INLINE void AwaitEnd(uint32_t number) { Await(ProgressOf(number + 1, 0)); }

  PEMSIM_INLINE void Close() {
    Order order = {};
    order.command = Command::kQuit;
    Post(order, nullptr);
    mailbox_ = nullptr;
  }

  PEMSIM_INLINE uint64_t TakeRoom(uint64_t bytes) {
    const uint64_t start = sizeof(Mailbox) + room_taken_;
    room_taken_ += Padded(bytes, 512);
    if (unlikely(sizeof(Mailbox) + room_taken_ > ShareSize()))
      Unsupported(
          "Matmul: the matrices in UB do not fit this core's share of the system workspace. Launch fewer "
          "blocks");
    return reinterpret_cast<uint64_t>(mailbox_) + start;
  }

 private:
  Mailbox* mailbox_ = nullptr;
  uint64_t seen_ = 0;
  uint64_t room_taken_ = 0;
  uint32_t posted_ = 0;
};

inline Channel channel;

// A place in the system workspace for a matrix on its way from or to UB.
class Staging {
 public:
  PEMSIM_INLINE uint64_t Room(uint64_t bytes) {
    if (bytes > size_) {
      address_ = channel.TakeRoom(bytes);
      size_ = bytes;
    }
    return address_;
  }

  // Copies a tensor from UB, and returns where it is.
  template <class T>
  PEMSIM_INLINE uint64_t Put(const LocalTensor<T>& tensor) {
    const uint32_t bytes = WholeBlocks(tensor.GetLength());
    Room(bytes);
    Handover<HardEvent::V_MTE3>();
    DataCopy(GlobalAt<uint8_t>(address_), LocalAt<uint8_t>(TPosition::VECOUT, tensor.GetPhyAddr()), bytes);
    Handover<HardEvent::MTE3_V>();
    return address_;
  }

 private:
  uint64_t address_ = 0, size_ = 0;
};

}  // namespace pemsim::mm
