// Calls that do several steps of arithmetic in one instruction.
#pragma once

#include "sync.h"
#include "vector_arithmetic.h"

namespace AscendC {

#define PEMSIM_MIXED_BINARY(Name, opcode)                                                                 \
  PEMSIM_VECTOR_CALL(Name, opcode, (class T, class U), T, U,                                              \
                     (const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1), \
                     BinaryRepeatParams, dst.UbAddress(), src0.UbAddress(), src1.UbAddress())

PEMSIM_BINARY(AddRelu, kVaddRelu)
PEMSIM_BINARY(SubRelu, kVsubRelu)
PEMSIM_BINARY(FusedMulAdd, kVmadd)
PEMSIM_BINARY(MulAddRelu, kVmaddRelu)
PEMSIM_BINARY(FusedMulAddRelu, kVmaddRelu)
PEMSIM_MIXED_BINARY(MulAddDst, kVmla)
PEMSIM_MIXED_BINARY(AddReluCast, kVaddReluConv)
PEMSIM_MIXED_BINARY(SubReluCast, kVsubReluConv)
PEMSIM_MIXED_BINARY(MulCast, kVmulConv)
#undef PEMSIM_MIXED_BINARY

PEMSIM_VECTOR_CALL(AddDeqRelu, kVaddDeqRelu, (class T, class U), T, U,
                   (const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1),
                   BinaryRepeatParams, pemsim::UsingReservedUb(dst.UbAddress()), src0.UbAddress(),
                   src1.UbAddress())

constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  PEMSIM_INLINE VdeqInfo(const float scales[VDEQ_TENSOR_SIZE], const int16_t offsets[VDEQ_TENSOR_SIZE],
                         const bool signs[VDEQ_TENSOR_SIZE]) {
    __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
    __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
    __builtin_memcpy(vdeqSignMode, signs, sizeof vdeqSignMode);
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace pemsim {

PEMSIM_INLINE uint64_t QuantizationWord(float scale, int16_t offset, bool is_signed) {
  return BitsOf(scale) | static_cast<uint64_t>(offset & 0x1FF) << 37 | uint64_t{is_signed} << 46;
}

template <class Dst>
constexpr Opcode kDequantize = sizeof(Dst) == 1 ? Opcode::kVconvDeq : Opcode::kVconv;

template <class Dst>
constexpr uint64_t DequantizeArgument(bool by_lane, bool second_half) {
  return sizeof(Dst) != 1 ? 0 : (by_lane ? kQuantizeByLane : 0) | (second_half ? kQuantizeIntoSecondHalf : 0);
}

}  // namespace pemsim

namespace AscendC {

PEMSIM_INLINE void SetDeqScale(float scale, int16_t offset, bool signMode) {
  pemsim::SetControl<pemsim::Control::kDeqScale>(pemsim::QuantizationWord(scale, offset, signMode));
}

template <class T>
PEMSIM_INLINE void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
  for (int32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i)
    vdeq.SetValue(i, pemsim::QuantizationWord(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
  pemsim::Handover<HardEvent::S_V>();
  pemsim::SetControl<pemsim::Control::kDeqScale>(vdeq.GetPhyAddr());
}

#define PEMSIM_DEQUANTIZE(Name)                                                                            \
  template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                 \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {          \
    pemsim::OverCount<pemsim::kDequantize<T>, T, U>(                                                       \
        {dst.UbAddress(), src.UbAddress(), 0, pemsim::DequantizeArgument<T>(isVecDeq, halfBlock)}, count); \
  }                                                                                                        \
  template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>          \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, pemsim::Mask mask,         \
                          uint8_t repeatTime, const UnaryRepeatParams& repeatParams) {                     \
    pemsim::OverRepeats<pemsim::kDequantize<T>, T, U, isSetMask>(                                          \
        {dst.UbAddress(), src.UbAddress(), 0, pemsim::DequantizeArgument<T>(isVecDeq, halfBlock)}, mask,   \
        repeatTime, pemsim::StridesOf(repeatParams));                                                      \
  }
PEMSIM_DEQUANTIZE(CastDequant)
PEMSIM_DEQUANTIZE(CastDeq)
#undef PEMSIM_DEQUANTIZE

}  // namespace AscendC
