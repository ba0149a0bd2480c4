// Copying, spreading and picking elements within UB.
#pragma once

#include "tensor.h"
#include "vector_mask.h"

namespace AscendC {

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  PEMSIM_INLINE constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat,
                                           uint16_t srcRepeat)
      : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

  uint16_t dstStride = DEFAULT_BLK_STRIDE;
  uint16_t srcStride = DEFAULT_BLK_STRIDE;
  uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
  uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

#define PEMSIM_DESTINATION_STRIDES(Name)                          \
  struct Name {                                                   \
    Name() = default;                                             \
    PEMSIM_INLINE constexpr Name(uint16_t block, uint16_t repeat) \
        : dstBlkStride(block), dstRepStride(repeat) {}            \
    uint32_t blockNumber = DEFAULT_BLK_NUM;                       \
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;                   \
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;                \
  }
PEMSIM_DESTINATION_STRIDES(BrcbRepeatParams);
PEMSIM_DESTINATION_STRIDES(GatherRepeatParams);
#undef PEMSIM_DESTINATION_STRIDES

struct GatherMaskParams {
  GatherMaskParams() = default;
  PEMSIM_INLINE constexpr GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat,
                                           uint8_t src1Repeat)
      : src0BlockStride(src0Block),
        repeatTimes(repeats),
        src0RepeatStride(src0Repeat),
        src1RepeatStride(src1Repeat) {}

  uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

}  // namespace AscendC

namespace pemsim {

// A tensor's bytes from `skipped` on, or 0 if it has been indexed past its end.
template <class T>
PEMSIM_INLINE uint32_t KnownLength(const AscendC::LocalTensor<T>& tensor, uint32_t skipped = 0) {
  return max(static_cast<int32_t>(tensor.GetLength() - skipped), 0);
}

template <class T>
PEMSIM_INLINE uint64_t Compress(const VectorCall& call, bool counts, uint32_t count,
                                const AscendC::GatherMaskParams& params) {
  SetControl<Control::kMaskCounts>(counts);
  if (counts) Emit<Opcode::kSetMask>(count);
  Emit<Opcode::kVcompress, T>(
      call.dst, call.src0, call.src1, params.repeatTimes, PackStrides(0, params.src0BlockStride),
      PackStrides(0, params.src0RepeatStride, params.src1RepeatStride), call.argument);
  AscendC::SetMaskNorm();
  if (counts) AscendC::ResetMask();
  return ResultOf(VectorResult::kKept);
}

}  // namespace pemsim

namespace AscendC {

template <class T, bool isSetMask = true>
PEMSIM_INLINE void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, pemsim::Mask mask,
                        uint8_t repeatTime, const CopyRepeatParams& params) {
  pemsim::OverRepeats<pemsim::Opcode::kVcopy, T, T, isSetMask>(
      {dst.UbAddress(), src.UbAddress()}, mask, repeatTime,
      {pemsim::PackStrides(params.dstStride, params.srcStride),
       pemsim::PackStrides(params.dstRepeatSize, params.srcRepeatSize)});
}

template <class T>
PEMSIM_INLINE void CreateVecIndex(const LocalTensor<T>& dst, pemsim::Given<T> firstValue, uint32_t count) {
  pemsim::OverCount<pemsim::Opcode::kVci, T, T>({dst.UbAddress(), 0, pemsim::BitsOf(firstValue)}, count);
}

template <class T>
PEMSIM_INLINE void CreateVecIndex(const LocalTensor<T>& dst, pemsim::Given<T> firstValue, pemsim::Mask mask,
                                  uint8_t repeatTime, uint16_t dstBlkStride, uint8_t dstRepStride) {
  pemsim::OverRepeats<pemsim::Opcode::kVci, T, T>({dst.UbAddress(), 0, pemsim::BitsOf(firstValue)}, mask,
                                                  repeatTime, {dstBlkStride, dstRepStride});
}

template <class T>
PEMSIM_INLINE void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t repeatTime,
                        const BrcbRepeatParams& params) {
  pemsim::Emit<pemsim::Opcode::kVbrcb, T>(dst.UbAddress(), src0.UbAddress(), 0, repeatTime,
                                          params.dstBlkStride, params.dstRepStride);
}

template <class T>
PEMSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, uint32_t count) {
  pemsim::OverCount<pemsim::Opcode::kVgather, T, T>(
      {dst.UbAddress(), src.UbAddress() + srcBaseAddr, srcOffset.GetPhyAddr(),
       pemsim::KnownLength(src, srcBaseAddr)},
      count);
}

template <class T>
PEMSIM_INLINE void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const LocalTensor<uint32_t>& srcOffset, uint32_t srcBaseAddr, pemsim::Mask mask,
                          uint8_t repeatTime, uint16_t dstRepStride) {
  pemsim::OverRepeats<pemsim::Opcode::kVgather, T, T>(
      {dst.UbAddress(), src.UbAddress() + srcBaseAddr, srcOffset.GetPhyAddr(),
       pemsim::KnownLength(src, srcBaseAddr)},
      mask, repeatTime, {1, dstRepStride});
}

template <class T>
PEMSIM_INLINE void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& offset, uint8_t repeatTime,
                           const GatherRepeatParams& params) {
  pemsim::Emit<pemsim::Opcode::kVgatherBlocks, T>(dst.UbAddress(), src0.UbAddress(), offset.GetPhyAddr(),
                                                  repeatTime, max(params.dstBlkStride, 1),
                                                  params.dstRepStride, pemsim::KnownLength(src0));
}

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
PEMSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                              const LocalTensor<U>& src1Pattern, bool reduceMode, uint32_t mask,
                              const GatherMaskParams& params, uint64_t& rsvdCnt) {
  rsvdCnt = pemsim::Compress<T>(
      {dst.UbAddress(), src0.UbAddress(), src1Pattern.GetPhyAddr(), uint64_t{pemsim::KnownLength(dst)} << 8},
      reduceMode, mask, params);
}

template <class T, GatherMaskMode mode = defaultGatherMaskMode>
PEMSIM_INLINE void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern,
                              bool reduceMode, uint32_t mask, const GatherMaskParams& params,
                              uint64_t& rsvdCnt) {
  if (src1Pattern == 0) pemsim::Unsupported("GatherMask: the built-in patterns are 1 to 7");
  rsvdCnt =
      pemsim::Compress<T>({dst.UbAddress(), src0.UbAddress(), 0, src1Pattern}, reduceMode, mask, params);
}

}  // namespace AscendC
