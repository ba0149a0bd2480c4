// L1 as a vector core sees it in a mixed kernel: the TSCM queue, and copies that the cube core makes on
// request.
#pragma once

#include "../ascendc/copy_layouts.h"
#include "../ascendc/pipe.h"
#include "mailbox.h"

namespace pemsim::mm {

// The vector cores' buffers are laid down from the top of L1. What lies below them is the Matmul objects'.
PEMSIM_INLINE uint32_t L1BelowTscm() {
  return L1Bytes() - next_address[static_cast<int>(Hardware::L1)] * get_subblockdim();
}

// Requests are served in order, so this queue raises no flags.
template <TPosition kSource, int32_t kDepth, auto kMask>
class RemoteQueue : public AscendC::TQueBind<kSource, TPosition::TSCM, kDepth, kMask> {
  using Base = AscendC::TQueBind<kSource, TPosition::TSCM, kDepth, kMask>;

 public:
  template <class T>
  PEMSIM_INLINE LocalTensor<T> AllocTensor() {
    if (Base::HasIdleBuffer()) TakeOverBuffers();
    if (unlikely(idle_ == 0)) Trap<TrapKind::kHang>("AllocTensor: every buffer of this TSCM queue is in use");
    const uint32_t slot = __builtin_ctz(idle_);
    idle_ &= idle_ - 1;
    return TensorOf<T>(slot);
  }

  template <class T>
  PEMSIM_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    idle_ |= 1U << tensor.place.slot;
  }

  template <class T>
  PEMSIM_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    entries_ |= uint64_t{tensor.place.slot} << (4 * length_++);
    return true;
  }

  template <class T>
  PEMSIM_INLINE LocalTensor<T> DeQue() {
    if (unlikely(length_ == 0)) Trap<TrapKind::kHang>("DeQue: the queue is empty. Is an EnQue missing?");
    const uint32_t slot = entries_ & 15;
    entries_ >>= 4;
    --length_;
    return TensorOf<T>(slot);
  }

 private:
  // InitBuffer has just filled the base queue.
  PEMSIM_INLINE void TakeOverBuffers() {
    const Place first = Base::template AllocTensor<uint8_t>().place;
    uint32_t count = 1;
    for (; Base::HasIdleBuffer(); ++count) Base::template AllocTensor<uint8_t>();
    bytes_ = first.bytes;
    idle_ = (1U << count) - 1;
    start_ = L1Bytes() - first.address * get_subblockdim() - (get_subblockid() + 1) * count * bytes_;
  }

  template <class T>
  PEMSIM_INLINE LocalTensor<T> TensorOf(uint32_t slot) const {
    return LocalTensor<T>(Place{start_ + slot * bytes_, bytes_, TPosition::TSCM, static_cast<uint8_t>(slot)});
  }

  uint64_t entries_ = 0;  // 4 bits for each, oldest lowest.
  uint32_t start_ = 0, bytes_ = 0, idle_ = 0, length_ = 0;
};

template <class T>
PEMSIM_INLINE L1Copy CopyOf(const AscendC::DataCopyParams& params) {
  return {0, 0, 0, {params.blockCount, params.blockLen, params.srcStride, params.dstStride}};
}
template <class T>
PEMSIM_INLINE L1Copy CopyOf(uint32_t count) {
  return CopyOf<T>(AscendC::DataCopyParams(1, BytesOf<T>(count) / kBlock, 0, 0));
}
template <class T>
PEMSIM_INLINE L1Copy CopyOf(const AscendC::Nd2NzParams& params) {
  return {0,
          0,
          sizeof(T),
          {params.ndNum, params.nValue, params.dValue, params.srcNdMatrixStride, params.srcDValue,
           params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride}};
}

PEMSIM_INLINE uint32_t RequestCopy(L1Copy copy, uint64_t to, uint64_t from, Replies replies) {
  copy.to = to;
  copy.from = from;
  Order order = {};
  order.command = Command::kCopyToL1;
  order.replies = replies;
  return channel.Post(order, nullptr, &copy, sizeof(copy));
}

template <class T, class Params>
PEMSIM_INLINE void CopyToTscm(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
  RequestCopy(CopyOf<T>(params), dst.GetPhyAddr(), src.address, Replies::kNone);
}

inline Staging tscm_staging;

// By way of the system workspace, which is free again on return.
template <class T, class Params>
PEMSIM_INLINE void CopyToTscm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {
  channel.Await(RequestCopy(CopyOf<T>(params), dst.GetPhyAddr(), tscm_staging.Put(src), Replies::kAtEnd));
}

template <class T>
PEMSIM_INLINE void CopyToTscm(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const AscendC::DataCopyExtParams& out, const AscendC::Nd2NzParams& in) {
  const uint64_t room = tscm_staging.Room(WholeBlocks(out.blockCount * (out.blockLen + out.dstStride)));
  Handover<HardEvent::V_MTE3>();
  DataCopyPad(GlobalAt<T>(room), src, out);
  channel.Await(RequestCopy(CopyOf<T>(in), dst.GetPhyAddr(), room, Replies::kAtEnd));
}

}  // namespace pemsim::mm

namespace AscendC {

// From UB to L1. On a cube core these do nothing.
template <class T>
PEMSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  if ASCEND_IS_AIV {
    pemsim::mm::CopyToTscm(dst, src, params);
  }
}

template <class T>
PEMSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyExtParams& dataCopyParams, const Nd2NzParams& nd2nzParams) {
  if ASCEND_IS_AIV {
    pemsim::mm::CopyToTscm(dst, src, dataCopyParams, nd2nzParams);
  }
}

#if defined(__DAV_C220_VEC__) && !defined(ASCENDC_CUBE_ONLY) && !defined(__PEMSIM_CUBE_ONLY__)
template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = pemsim::mm::RemoteQueue<pos, depth, mask>;

// Being no templates, these are chosen over the general calls.
#define PEMSIM_TSCM_COPY(T, Source, Params)                                                            \
  PEMSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const Source<T>& src, const Params& params) { \
    if (dst.hardware() == Hardware::L1) return pemsim::mm::CopyToTscm(dst, src, params);               \
    DataCopy<T>(dst, src, params);                                                                     \
  }
#define PEMSIM_TSCM_COPIES(T)                       \
  PEMSIM_TSCM_COPY(T, GlobalTensor, uint32_t)       \
  PEMSIM_TSCM_COPY(T, GlobalTensor, DataCopyParams) \
  PEMSIM_TSCM_COPY(T, GlobalTensor, Nd2NzParams)    \
  PEMSIM_TSCM_COPY(T, LocalTensor, uint32_t)        \
  PEMSIM_TSCM_COPY(T, LocalTensor, DataCopyParams)
PEMSIM_TSCM_COPIES(half)
PEMSIM_TSCM_COPIES(bfloat16_t)
PEMSIM_TSCM_COPIES(float)
PEMSIM_TSCM_COPIES(int8_t)
PEMSIM_TSCM_COPIES(uint8_t)
PEMSIM_TSCM_COPIES(int16_t)
PEMSIM_TSCM_COPIES(uint16_t)
PEMSIM_TSCM_COPIES(int32_t)
PEMSIM_TSCM_COPIES(uint32_t)
#undef PEMSIM_TSCM_COPIES
#undef PEMSIM_TSCM_COPY
#else
template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;
#endif

}  // namespace AscendC
