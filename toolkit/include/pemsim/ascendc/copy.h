// Copies that keep the layout.
#pragma once

#include "tensor.h"

namespace AscendC {

// For DataCopy, the length and gaps count 32-byte blocks.
struct DataCopyParams {
  PEMSIM_INLINE constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  PEMSIM_INLINE constexpr DataCopyParams(uint16_t bursts, uint16_t length, uint16_t sourceGap,
                                         uint16_t destinationGap)
      : blockCount(bursts), blockLen(length), srcStride(sourceGap), dstStride(destinationGap) {}

  uint16_t blockCount;
  uint16_t blockLen;
  union {
    uint16_t srcStride;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride;
    uint16_t dstGap;
  };
};

// The length counts bytes. A gap counts bytes in global memory, and 32-byte blocks in UB.
struct DataCopyExtParams {
  DataCopyExtParams() = default;
  PEMSIM_INLINE constexpr DataCopyExtParams(uint16_t bursts, uint32_t length, uint32_t sourceGap,
                                            uint32_t destinationGap, uint32_t reserved)
      : blockCount(bursts),
        blockLen(length),
        srcStride(sourceGap),
        dstStride(destinationGap),
        rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// For earlier chips. On this one's paths it has no effect.
struct DataCopyEnhancedParams {
  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  int padMode = 0;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

template <class T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  PEMSIM_INLINE constexpr DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

// Its padding value is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace pemsim {

// The operands of a copy after its two addresses. The block count is wide, so that a bad one is reported
// rather than wrapped.
struct Bursts {
  uint64_t count;
  uint64_t blocks;
  uint64_t src_gap;
  uint64_t dst_gap;
};

template <Opcode kOpcode, class T>
PEMSIM_INLINE void EmitCopy(uint64_t dst, uint64_t src, const Bursts& bursts) {
  Emit<kOpcode, T>(dst, src, bursts.count, bursts.blocks, bursts.src_gap, bursts.dst_gap);
}

template <class T>
PEMSIM_INLINE void CopyBursts(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                              const Bursts& bursts) {
  if (dst.hardware() == Hardware::UB) {
    EmitCopy<Opcode::kGmToUb, T>(dst.GetPhyAddr(), src.address, bursts);
  } else if (dst.hardware() == Hardware::L1) {
    EmitCopy<Opcode::kGmToL1, T>(dst.GetPhyAddr(), src.address, bursts);
  } else {
    Unsupported("DataCopy from global memory is supported only into UB and L1");
  }
}

template <class T>
PEMSIM_INLINE void CopyBursts(const AscendC::GlobalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                              const Bursts& bursts) {
  if (src.hardware() == Hardware::UB) {
    EmitCopy<Opcode::kUbToGm, T>(dst.address, src.GetPhyAddr(), bursts);
  } else if (src.hardware() == Hardware::L1) {
    EmitCopy<Opcode::kL1ToGm, T>(dst.address, src.GetPhyAddr(), bursts);
  } else {
    Unsupported("DataCopy into global memory is supported only from UB and L1");
  }
}

template <class T>
PEMSIM_INLINE void CopyBursts(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
                              const Bursts& bursts) {
  if (dst.hardware() == Hardware::BIAS)
    return EmitCopy<Opcode::kL1ToBias, T>(dst.GetPhyAddr(), src.GetPhyAddr(), bursts);
  if (dst.hardware() == Hardware::FIXBUF)
    return EmitCopy<Opcode::kL1ToFixpipe, T>(dst.GetPhyAddr(), src.GetPhyAddr(), bursts);
  if (dst.hardware() != Hardware::UB || src.hardware() != Hardware::UB) {
    Unsupported("DataCopy between local tensors is supported only within UB, and from L1 to C2 or C2PIPE2GM");
  }
  EmitCopy<Opcode::kUbToUb, T>(dst.GetPhyAddr(), src.GetPhyAddr(), bursts);
}

// The bias table counts lengths and its own gaps in 64 bytes, and the fixpipe buffer in 128.
template <template <class> class Tensor, class T>
PEMSIM_INLINE Bursts BurstsInto(const Tensor<T>& dst, const AscendC::DataCopyParams& params) {
  uint64_t blocks = 1;
  if constexpr (__is_same(Tensor<T>, AscendC::LocalTensor<T>))
    blocks = dst.hardware() == Hardware::BIAS ? 2 : dst.hardware() == Hardware::FIXBUF ? 4 : 1;
  return {params.blockCount, params.blockLen * blocks, params.srcStride, params.dstStride * blocks};
}

template <class T>
PEMSIM_INLINE void RequireUb(const AscendC::LocalTensor<T>& tensor) {
  if (tensor.hardware() != Hardware::UB)
    Unsupported("this copy is supported only between global memory and UB");
}

template <class T, class Params, class Value>
PEMSIM_INLINE void LoadPadded(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src,
                              const Params& params, const AscendC::DataCopyPadExtParams<Value>& pad) {
  RequireUb(dst);
  if (pad.isPad) {
    Emit<Opcode::kGmToUbPadded, T, T, 1>(dst.GetPhyAddr(), src.address, params.blockCount, params.blockLen,
                                         params.srcStride, params.dstStride, pad.leftPadding,
                                         pad.rightPadding, BitsOf(pad.paddingValue));
  } else {
    Emit<Opcode::kGmToUbPadded, T>(dst.GetPhyAddr(), src.address, params.blockCount, params.blockLen,
                                   params.srcStride, params.dstStride, pad.leftPadding, pad.rightPadding);
  }
}

}  // namespace pemsim

namespace AscendC {

// The count form drops what does not fill a whole block.
#define PEMSIM_DATA_COPY(Dst, Src)                                                                  \
  template <class T>                                                                                \
  PEMSIM_INLINE void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params) { \
    pemsim::CopyBursts(dst, src, pemsim::BurstsInto(dst, params));                                  \
  }                                                                                                 \
  template <class T>                                                                                \
  PEMSIM_INLINE void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count) {               \
    pemsim::CopyBursts(dst, src, {1, pemsim::BytesOf<T>(uint64_t{count}) / pemsim::kBlock, 0, 0});  \
  }
PEMSIM_DATA_COPY(LocalTensor, GlobalTensor)
PEMSIM_DATA_COPY(GlobalTensor, LocalTensor)
PEMSIM_DATA_COPY(LocalTensor, LocalTensor)
#undef PEMSIM_DATA_COPY

template <class Dst, class Src>
PEMSIM_INLINE void DataCopy(const Dst& dst, const Src& src, const DataCopyParams& params,
                            const DataCopyEnhancedParams& /*enhancedParams*/) {
  if constexpr (__is_same(typename Dst::PrimType, typename Src::PrimType)) {
    DataCopy(dst, src, params);
  } else {
    pemsim::Unsupported("DataCopy that converts by DataCopyEnhancedParams needs an earlier chip");
  }
}

// A bias of half becomes float on its way to the bias table.
template <class T, class U, pemsim::If<__is_same(T, float) && __is_same(U, half)> = 0>
PEMSIM_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                            const DataCopyParams& params) {
  if (dst.hardware() != Hardware::BIAS) pemsim::Unsupported("DataCopy converts half to float only into C2");
  const pemsim::Bursts bursts = pemsim::BurstsInto(dst, params);
  pemsim::Emit<pemsim::Opcode::kL1ToBias, T, U>(dst.GetPhyAddr(), src.GetPhyAddr(), bursts.count,
                                                bursts.blocks, bursts.src_gap, bursts.dst_gap);
}

template <class T>
PEMSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                               const DataCopyExtParams& dataCopyParams,
                               const DataCopyPadExtParams<pemsim::Given<T>>& padParams) {
  pemsim::LoadPadded(dst, src, dataCopyParams, padParams);
}

template <class T>
PEMSIM_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                               const DataCopyParams& dataCopyParams, const DataCopyPadParams& padParams) {
  pemsim::LoadPadded(dst, src, dataCopyParams, padParams);
}

template <class T>
PEMSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyExtParams& params) {
  pemsim::RequireUb(src);
  pemsim::Emit<pemsim::Opcode::kUbToGmPadded, T>(dst.address, src.GetPhyAddr(), params.blockCount,
                                                 params.blockLen, params.srcStride, params.dstStride);
}

template <class T>
PEMSIM_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyParams& params) {
  DataCopyPad(dst, src,
              DataCopyExtParams(params.blockCount, params.blockLen, params.srcStride, params.dstStride, 0));
}

template <class T, TPosition pos = TPosition::MAX>
PEMSIM_INLINE void SetPadValue(T paddingValue) {
  pemsim::SetControl<pemsim::Control::kPadValue>(pemsim::BitsOf(paddingValue));
}

}  // namespace AscendC
