// The cube core of a mixed kernel: it takes requests from its vector cores in turn until they have all quit.
#pragma once

#include "engine.h"

namespace pemsim::mm {

constexpr uint32_t kMaxVectorCores = 2;

template <class T>
PEMSIM_INLINE void CopyNdToL1(const L1Copy& copy) {
  const uint16_t* p = copy.params;
  DataCopy(LocalAt<T>(TPosition::A1, copy.to), GlobalAt<T>(copy.from),
           AscendC::Nd2NzParams(p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]));
}

// After every read of L1 so far, and before every later one and the reply.
PEMSIM_INLINE void CopyToL1(const L1Copy& copy) {
  cube.reads.AwaitAll();
  if (copy.nd2nz_element_size == 1) CopyNdToL1<uint8_t>(copy);
  if (copy.nd2nz_element_size == 2) CopyNdToL1<uint16_t>(copy);
  if (copy.nd2nz_element_size == 4) CopyNdToL1<uint32_t>(copy);
  if (copy.nd2nz_element_size == 0) {
    const uint16_t* p = copy.params;
    DataCopy(LocalAt<uint8_t>(TPosition::A1, copy.to), GlobalAt<uint8_t>(copy.from),
             AscendC::DataCopyParams(p[0], p[1], p[2], p[3]));
  }
  cube.filled.HandOver();
  Handover<HardEvent::MTE2_FIX>();
}

// What the cube core keeps for one Matmul object.
template <class Traits>
class Service {
 public:
  __attribute__((noinline)) void Serve(uint32_t core, const Request& request, Mailbox* mailbox,
                                       uint32_t number) {
    Engine<Traits>& engine = engines_[core];
    const Order& order = request.order;
    if (order.retiles) engine.Reserve(request.job, false);
    if (order.restarts) engine.Restart();
    const auto stored = [&, parts = 0U]() mutable {
      if (order.replies == Replies::kAfterEachPart) cube.reply.Owe(mailbox, ProgressOf(number, ++parts));
    };
    if (order.command == Command::kIterate) {
      engine.Iterate(request.job, order.accumulates);
      // A reply waits for the fixpipe only.
      if (order.replies != Replies::kNone) Handover<HardEvent::M_FIX>();
    } else if (order.command == Command::kStore) {
      engine.Store(request.job, order.target);
    } else if (order.command == Command::kIterateAll) {
      engine.IterateAll(request.job, order.target, stored);
    } else if constexpr (Traits::A::layout != LayoutMode::NONE) {
      if (order.command == Command::kIterateBatch)
        engine.IterateBatch(request.job, request.batch, order.target, stored);
    }
    if (order.target.in_l1) Handover<HardEvent::FIX_MTE1>();
  }

 private:
  Engine<Traits> engines_[kMaxVectorCores];
};

// A service for each object among the arguments of REGIST_MATMUL_OBJ, where objects and tilings alternate.
template <class Object, class... Tiling>
struct ServiceList {
  template <class... Arguments>
  PEMSIM_INLINE void Serve(uint32_t /*object*/, const Arguments&... arguments) {
    service.Serve(arguments...);
  }

  typename Object::Worker service;
};

template <class Object, class Tiling, class Next, class... Rest>
struct ServiceList<Object, Tiling, Next, Rest...> {
  template <class... Arguments>
  PEMSIM_INLINE void Serve(uint32_t object, const Arguments&... arguments) {
    if (object == 0) return service.Serve(arguments...);
    rest.Serve(object - 1, arguments...);
  }

  typename Object::Worker service;
  ServiceList<Next, Rest...> rest;
};

template <class Services>
class Server {
 public:
  PEMSIM_INLINE explicit Server(uint8_t* workspace)
      : mailboxes_{MailboxOf(workspace, 0), MailboxOf(workspace, 1)} {}

  PEMSIM_INLINE void Run() {
    for (uint32_t core = 0; quit_count_ < core_count_;) {
      const bool served = ServeNext(core);
      if (!served && (idle_ || holds_block_)) cube.reply.Settle();
      idle_ = !served;
      // L0C holds one block, so a core that has computed one keeps its turn until the block is stored.
      if (!holds_block_) core = (core + 1) % kMaxVectorCores;
    }
    cube.reply.Settle();
    cube.Drain();
    Wipe();
  }

 private:
  // The oldest request of a vector core that has not been served, if any.
  PEMSIM_INLINE const Request* Oldest(uint32_t core) const {
    const Request& request = mailboxes_[core]->ring[served_[core] % kRingSize];
    return ReadFresh(request.stamp) == StampOf(served_[core]) ? &request : nullptr;
  }

  PEMSIM_INLINE bool ServeNext(uint32_t core) {
    const Request* request = Oldest(core);
    if (request == nullptr) return false;
    const Order order = request->order;
    const Request* partner = order.paired && core == 0 ? Oldest(1) : nullptr;
    if (order.paired && (partner == nullptr || !partner->order.paired)) return false;
    FlushBody(*request);
    core_count_ = order.vector_cores;
    if (order.command == Command::kQuit) {
      ++quit_count_;
      holds_block_ = false;
    } else if (order.command == Command::kCopyToL1) {
      CopyToL1(request->copy);
    } else if (order.command != Command::kNothing) {
      holds_block_ = order.command == Command::kIterate;
      services_.Serve(order.object, core, *request, mailboxes_[core], served_[core]);
    }
    Finish(core, order.replies);
    if (partner != nullptr) Finish(1, partner->order.replies);
    return true;
  }

  PEMSIM_INLINE void Finish(uint32_t core, Replies replies) {
    ++served_[core];
    if (replies != Replies::kNone) cube.reply.Owe(mailboxes_[core], ProgressOf(served_[core], 0));
  }

  // Or the next launch would take these requests for its own.
  PEMSIM_INLINE void Wipe() {
    for (uint32_t core = 0; core < core_count_; ++core) {
      for (uint32_t i = 0; i < Least(served_[core], kRingSize); ++i)
        Publish(mailboxes_[core]->ring[i].stamp, 0);
    }
  }

  Mailbox* mailboxes_[kMaxVectorCores];
  uint32_t served_[kMaxVectorCores] = {};
  uint32_t core_count_ = kMaxVectorCores;
  uint32_t quit_count_ = 0;
  bool holds_block_ = false;
  bool idle_ = false;
  Services services_;
};

}  // namespace pemsim::mm
