// The vector mask, strides, and the two ways in which a vector instruction is issued.
#pragma once

#include "common.h"

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

PEMSIM_INLINE void SetMaskCount() { pemsim::SetControl<pemsim::Control::kMaskCounts>(1); }
PEMSIM_INLINE void SetMaskNorm() { pemsim::SetControl<pemsim::Control::kMaskCounts>(0); }
PEMSIM_INLINE void ResetMask() { pemsim::Emit<pemsim::Opcode::kSetMask>(UINT64_MAX, UINT64_MAX); }

template <class T, MaskMode mode = MaskMode::NORMAL>
PEMSIM_INLINE void SetVectorMask(uint64_t maskHigh, uint64_t maskLow) {
  pemsim::Emit<pemsim::Opcode::kSetMask>(maskLow, maskHigh);
}

template <class T, MaskMode mode = MaskMode::NORMAL>
PEMSIM_INLINE void SetVectorMask(int32_t len) {
  pemsim::EmitMode<pemsim::Opcode::kSetMask, mode == MaskMode::NORMAL>(len);
}

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  PEMSIM_INLINE constexpr UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep,
                                            bool upperHalf = false)
      : dstBlkStride(dstBlk),
        srcBlkStride(srcBlk),
        dstRepStride(dstRep),
        srcRepStride(srcRep),
        halfBlock(upperHalf) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  PEMSIM_INLINE constexpr BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep,
                                             uint8_t src0Rep, uint8_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t blockNumber = DEFAULT_BLK_NUM;
  uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
  uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
  uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

}  // namespace AscendC

namespace pemsim {

// A `mask` parameter: a number of lanes, or an array of their bits. It stands for both of a call's overloads.
class Mask {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <class Number, If<__is_arithmetic(Number) || __is_enum(Number)> = 0>
  PEMSIM_INLINE Mask(Number lanes) : lanes_(static_cast<uint64_t>(lanes)) {}
  PEMSIM_INLINE Mask(const uint64_t* bits) : bits_(bits), is_bits_(true) {}
  // NOLINTEND(google-explicit-constructor)

  // An array for 32-bit lanes need have only one word.
  template <class Widest>
  PEMSIM_INLINE void Set() const {
    if (is_bits_) {
      Emit<Opcode::kSetMask>(bits_[0], sizeof(Widest) >= 4 ? 0 : bits_[1]);
    } else {
      EmitMode<Opcode::kSetMask, 1>(lanes_);
    }
  }

 private:
  uint64_t lanes_ = 0;
  const uint64_t* bits_ = nullptr;
  bool is_bits_ = false;
};

// As the two stride operands hold them.
struct Strides {
  uint64_t block;
  uint64_t repeat;
};

PEMSIM_INLINE constexpr uint64_t PackStrides(uint16_t dst, uint16_t src0, uint16_t src1 = 0) {
  return dst | uint64_t{src0} << 16 | uint64_t{src1} << 32;
}

PEMSIM_INLINE constexpr Strides StridesOf(const AscendC::UnaryRepeatParams& params) {
  return {PackStrides(params.dstBlkStride, params.srcBlkStride),
          PackStrides(params.dstRepStride, params.srcRepStride)};
}

PEMSIM_INLINE constexpr Strides StridesOf(const AscendC::BinaryRepeatParams& params) {
  return {PackStrides(params.dstBlkStride, params.src0BlkStride, params.src1BlkStride),
          PackStrides(params.dstRepStride, params.src0RepStride, params.src1RepStride)};
}

// The addresses, scalar and argument of a vector instruction.
struct VectorCall {
  uint64_t dst;
  uint64_t src0;
  uint64_t src1;
  uint64_t argument;
};

// On the first `count` elements. It leaves the mask in its default state.
template <Opcode kOpcode, class Dst, class Src, bool kSetsMask = true, uint32_t kMode = 0>
PEMSIM_INLINE void OverCount(const VectorCall& call, int64_t count) {
  if constexpr (kSetsMask) {
    AscendC::SetMaskCount();
    Emit<Opcode::kSetMask>(count);
  }
  Emit<kOpcode, Dst, Src, kContiguous | kMode>(call.dst, call.src0, call.src1, kSetsMask ? 0 : 1, 0, 0,
                                               call.argument);
  if constexpr (kSetsMask) {
    AscendC::SetMaskNorm();
    AscendC::ResetMask();
  }
}

// Repeat by repeat. A mask that it sets stays set.
template <Opcode kOpcode, class Dst, class Src, bool kSetsMask = true>
PEMSIM_INLINE void OverRepeats(const VectorCall& call, const Mask& mask, int64_t repeats,
                               const Strides& strides) {
  if constexpr (kSetsMask) mask.Set<char[sizeof(Dst) > sizeof(Src) ? sizeof(Dst) : sizeof(Src)]>();
  Emit<kOpcode, Dst, Src>(call.dst, call.src0, call.src1, repeats, strides.block, strides.repeat,
                          call.argument);
}

}  // namespace pemsim
