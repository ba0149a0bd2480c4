// Choosing elements by a mask: DropOut, and Select with a mask of whole elements.
#pragma once

#include "rows.h"

namespace AscendC {

// DropOut's modes. With 0, it chooses one from the shapes.
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace pemsim::library {

// dst = choose(mask == 0, src).
template <class T, class U, class Shape, class Choose>
PEMSIM_INLINE void FilterByElements(const Scratch& scratch, const LocalTensor<T>& dst,
                                    const LocalTensor<T>& src, const LocalTensor<U>& mask, const Shape& shape,
                                    Choose choose) {
  using Flag = std::conditional_t<sizeof(U) == 1, uint8_t, Word<U>>;
  const bool flat = shape.maskLastAxis == shape.srcLastAxis;
  ForEachTile(kFilter, scratch, flat ? 1 : shape.firstAxis, shape.srcLastAxis * (flat ? shape.firstAxis : 1),
              [&](Rows& rows) PEMSIM_LAMBDA {
                Value<bool> clear = rows.In(mask.template ReinterpretCast<Flag>(), shape.maskLastAxis) == 0;
                rows.Out(dst, shape.srcLastAxis, choose(Last(clear), rows.In(src, shape.srcLastAxis)));
              });
}

template <uint32_t kMode, class T>
PEMSIM_INLINE void Drop(const Scratch& scratch, const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<uint8_t>& mask, float keep,
                        const AscendC::DropOutShapeInfo& shape) {
  const float gain = 1 / keep;
  if (kMode == 0 ? shape.maskLastAxis >= shape.srcLastAxis : kMode <= 2) {
    FilterByElements(scratch, dst, src, mask, shape, [&](auto&& clear, auto&& x) PEMSIM_LAMBDA {
      return Where(Last(clear), 0.0F, Last(x) * gain);
    });
    return;
  }
  using Lane = std::conditional_t<sizeof(T) == 2, half, float>;
  const uint32_t count = shape.firstAxis * shape.srcLastAxis;
  const uint32_t run = kMode == 3 || shape.maskLastAxis * 8 == shape.srcLastAxis ? count : shape.srcLastAxis;
  for (uint32_t first = 0, bits = 0; first < count; first += run, bits += shape.maskLastAxis)
    Run<Opcode::kVselScalar, Lane>({dst.GetPhyAddr(first), src.GetPhyAddr(first), 0, mask.GetPhyAddr(bits)},
                                   run);
  Map(kRound, scratch, dst, count, [&](auto&& x) PEMSIM_LAMBDA { return Last(x) * gain; }, dst);
}

}  // namespace pemsim::library

namespace AscendC {

PEMSIM_LIBRARY_CALL((class T, bool isInitBitMode = false, uint32_t dropOutMode = 0), DropOut,
                    (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask),
                    (float keepProb, const DropOutShapeInfo& info),
                    library::Drop<dropOutMode>(scratch, dst, src, mask, keepProb, info))

// src0 where the mask is 0, and src1 elsewhere.
#define PEMSIM_SELECT_FORM(Name, Src0, Src1, tensor, chosen, other)                                \
  template <class T, class U, bool isReuseMask = true>                                             \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, const Src0& src0, const Src1& src1,           \
                          const LocalTensor<U>& mask, const LocalTensor<uint8_t>& sharedTmpBuffer, \
                          const SelectWithBytesMaskShapeInfo& info)                                \
      PEMSIM_CHECKED_BODY(SelectWithBytesMask, sharedTmpBuffer,                                    \
                          library::FilterByElements(scratch, dst, tensor, mask, info,              \
                                                    [&](auto&& clear, auto&& x) PEMSIM_LAMBDA {    \
                                                      return Where(Last(clear), chosen, other);    \
                                                    }))
#define PEMSIM_SELECT(Name)                                                                           \
  PEMSIM_SELECT_FORM(Name, LocalTensor<T>, pemsim::Given<T>, src0, Last(x), static_cast<float>(src1)) \
  PEMSIM_SELECT_FORM(Name, pemsim::Given<T>, LocalTensor<T>, src1, static_cast<float>(src0), Last(x))
PEMSIM_SELECT(Select)
PEMSIM_SELECT(SelectWithBytesMask)
#undef PEMSIM_SELECT
#undef PEMSIM_SELECT_FORM

}  // namespace AscendC
