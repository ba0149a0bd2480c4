// Comparing into bits, and selecting by them.
#pragma once

#include "sync.h"
#include "vector_arithmetic.h"

namespace pemsim {

// Where in UB the compare register was last loaded from.
inline uint64_t compare_source;

PEMSIM_INLINE void LoadCompareMask(uint64_t address) {
  Emit<Opcode::kLoadCompareMask>(compare_source = address);
}

// The address that the compare register holds. The scalar unit reads it from where the register did.
PEMSIM_INLINE uint64_t AddressInCompareMask() {
  Handover<HardEvent::V_S>();
  return *reinterpret_cast<const volatile uint32_t*>(compare_source);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace pemsim

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

// On Atlas A2 a comparison ignores the mask, and the count form covers whole repeats only.
#define PEMSIM_COMPARE(Name, opcode, Second, Params, second_operand)                               \
  template <class T, class U>                                                                      \
  PEMSIM_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1,      \
                          CMPMODE cmpMode, uint32_t count) {                                       \
    pemsim::RequireWithin<pemsim::FieldLimit::kComparedBytes>(pemsim::BytesOf<T>(count));          \
    pemsim::Emit<pemsim::Opcode::opcode, T, T, pemsim::kContiguous>(                               \
        dst.UbAddress(), src0.UbAddress(), second_operand,                                         \
        count / pemsim::ElementsIn<T>(ONE_REPEAT_BYTE_SIZE), 0, 0, cmpMode);                       \
  }                                                                                                \
  template <class T, class U, bool isSetMask = true>                                               \
  PEMSIM_INLINE void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src0, Second src1,      \
                          CMPMODE cmpMode, pemsim::Mask mask, uint8_t repeatTime,                  \
                          const Params& repeatParams) {                                            \
    pemsim::OverRepeats<pemsim::Opcode::opcode, T, T, false>(                                      \
        {dst.UbAddress(), src0.UbAddress(), second_operand, static_cast<uint64_t>(cmpMode)}, mask, \
        repeatTime, pemsim::StridesOf(repeatParams));                                              \
  }
PEMSIM_COMPARE(Compare, kVcmpv, const LocalTensor<T>&, BinaryRepeatParams, src1.UbAddress())
PEMSIM_COMPARE(Compares, kVcmpvs, pemsim::Given<T>, UnaryRepeatParams, pemsim::BitsOf(src1))
PEMSIM_COMPARE(CompareScalar, kVcmpvs, pemsim::Given<T>, UnaryRepeatParams, pemsim::BitsOf(src1))
#undef PEMSIM_COMPARE

PEMSIM_OPERATOR(<, Compare(dst, src0, src1, CMPMODE::LT, src0.GetSize()))
PEMSIM_OPERATOR(>, Compare(dst, src0, src1, CMPMODE::GT, src0.GetSize()))
PEMSIM_OPERATOR(==, Compare(dst, src0, src1, CMPMODE::EQ, src0.GetSize()))
PEMSIM_OPERATOR(<=, Compare(dst, src0, src1, CMPMODE::LE, src0.GetSize()))
PEMSIM_OPERATOR(>=, Compare(dst, src0, src1, CMPMODE::GE, src0.GetSize()))
PEMSIM_OPERATOR(!=, Compare(dst, src0, src1, CMPMODE::NE, src0.GetSize()))

// One repeat, into the compare register.
template <class T, bool isSetMask = true>
PEMSIM_INLINE void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode,
                           pemsim::Mask mask, const BinaryRepeatParams& repeatParams) {
  pemsim::OverRepeats<pemsim::Opcode::kVcmp, T, T, isSetMask>(
      {0, src0.UbAddress(), src1.UbAddress(), static_cast<uint64_t>(cmpMode)}, mask, 1,
      pemsim::StridesOf(repeatParams));
}

template <class T>
PEMSIM_INLINE void SetCmpMask(const LocalTensor<T>& src) {
  pemsim::LoadCompareMask(src.UbAddress());
}

template <class T>
PEMSIM_INLINE void GetCmpMask(const LocalTensor<T>& dst) {
  pemsim::Emit<pemsim::Opcode::kStoreCompareMask>(dst.UbAddress());
}

// In mode VSEL_CMPMASK_SPR every repeat uses the first bits of selMask.
template <class T, class U>
PEMSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                          const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE selMode,
                          uint32_t count) {
  const pemsim::VectorCall call{dst.UbAddress(), src0.UbAddress(), src1.UbAddress(), selMask.GetPhyAddr()};
  if (selMode == SELMODE::VSEL_CMPMASK_SPR) {
    SetCmpMask(selMask);
    pemsim::OverCount<pemsim::Opcode::kVselRegister, T, T>(call, count);
  } else {
    pemsim::UseReservedUb();
    pemsim::OverCount<pemsim::Opcode::kVsel, T, T>(call, count);
  }
}

template <class T, class U, bool isSetMask = true>
PEMSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                          const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE selMode,
                          pemsim::Mask mask, uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
  const pemsim::VectorCall call{dst.UbAddress(), src0.UbAddress(), src1.UbAddress(), selMask.GetPhyAddr()};
  if (selMode == SELMODE::VSEL_CMPMASK_SPR) {
    SetCmpMask(selMask);
    pemsim::OverRepeats<pemsim::Opcode::kVselRegister, T, T, isSetMask>(call, mask, repeatTime,
                                                                        pemsim::StridesOf(repeatParams));
  } else {
    pemsim::UseReservedUb();
    pemsim::OverRepeats<pemsim::Opcode::kVsel, T, T, isSetMask>(call, mask, repeatTime,
                                                                pemsim::StridesOf(repeatParams));
  }
}

PEMSIM_VECTOR_CALL(Select, kVselScalar, (class T, class U), T, T,
                   (const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
                    pemsim::Given<T> src1, SELMODE /*selMode*/),
                   BinaryRepeatParams, pemsim::UsingReservedUb(dst.UbAddress()), src0.UbAddress(),
                   pemsim::BitsOf(src1), selMask.GetPhyAddr())

// With the scalar that SetCmpMask loaded, under the mask that is already set.
template <class T, class U>
PEMSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask,
                          const LocalTensor<T>& src0, uint8_t repeatTime,
                          const BinaryRepeatParams& repeatParams) {
  pemsim::OverRepeats<pemsim::Opcode::kVselRegisterScalar, T, T, false>(
      {dst.UbAddress(), src0.UbAddress(), 0, selMask.GetPhyAddr()}, 0, repeatTime,
      pemsim::StridesOf(repeatParams));
}

// By the compare register, or by the bits whose address it holds, under the mask that is already set.
template <class T, SELMODE selMode>
PEMSIM_INLINE void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                          uint8_t repeatTime, const BinaryRepeatParams& repeatParams) {
  static_assert(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "Select with a scalar needs selMask");
  constexpr bool kInRegister = selMode == SELMODE::VSEL_CMPMASK_SPR;
  pemsim::OverRepeats<kInRegister ? pemsim::Opcode::kVselRegister : pemsim::Opcode::kVsel, T, T, false>(
      {dst.UbAddress(), src0.UbAddress(), src1.UbAddress(), kInRegister ? 0 : pemsim::AddressInCompareMask()},
      0, repeatTime, pemsim::StridesOf(repeatParams));
}

}  // namespace AscendC
