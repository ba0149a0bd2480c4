// Reductions of each repeat, and of whole tensors.
#pragma once

#include <type_traits>

#include "sync.h"
#include "tensor.h"
#include "vector_mask.h"

namespace pemsim {

using AscendC::LocalTensor;

template <class T>
constexpr int32_t kLanesOf = AscendC::ONE_REPEAT_BYTE_SIZE / sizeof(T);

PEMSIM_INLINE constexpr Strides ReduceStrides(int32_t dst_repeat, int32_t src_block, int32_t src_repeat) {
  return {PackStrides(0, src_block), PackStrides(dst_repeat, src_repeat)};
}

// Reduces any number of repeats to `result_bytes` each, though an instruction takes only 255.
template <Opcode kOpcode, class T>
PEMSIM_INLINE void ReduceRepeats(VectorCall call, const Mask& mask, int32_t repeats, int32_t src_stride,
                                 uint32_t result_bytes) {
  constexpr int32_t kMost = AscendC::MAX_REPEAT_TIMES;
  for (; unlikely(repeats > kMost); repeats -= kMost) {
    OverRepeats<kOpcode, T, T>(call, mask, kMost, ReduceStrides(1, 1, src_stride));
    call.dst += uint64_t{result_bytes} * kMost;
    call.src0 += uint64_t{kBlock} * kMost * src_stride;
  }
  OverRepeats<kOpcode, T, T>(call, mask, repeats, ReduceStrides(1, 1, src_stride));
}

// Folds `count` contiguous values in `work` to one in `dst`, a repeat's worth at a time.
template <Opcode kOpcode, class T>
PEMSIM_INLINE void FoldValues(uint64_t dst, uint64_t work, int32_t count) {
  constexpr auto kOneValue =
      static_cast<uint64_t>(kOpcode == Opcode::kVcadd ? ExtremeLayout{} : ExtremeLayout::kValue);
  for (; count > kLanesOf<T>; count = (count + kLanesOf<T> - 1) / kLanesOf<T>) {
    AscendC::PipeBarrier<PIPE_V>();
    OverCount<kOpcode, T, T>({work, work, 0, kOneValue}, count);
  }
  AscendC::PipeBarrier<PIPE_V>();
  OverCount<kOpcode, T, T>({dst, work, 0, kOneValue}, count);
}

// Reduces (value, index) pairs at `from` to one pair for each repeat of them at `to`. Returns how many.
template <Opcode kOpcode, class T>
PEMSIM_INLINE int32_t FoldPairs(uint64_t to, uint64_t from, int32_t pairs) {
  constexpr uint64_t kValueLanes = 0x5555555555555555;
  constexpr int32_t kPairsPerRepeat = kLanesOf<T> / 2;
  const int32_t whole = pairs / kPairsPerRepeat;
  const int32_t rest = pairs % kPairsPerRepeat;
  AscendC::PipeBarrier<PIPE_V>();
  if (whole > 0) {
    const uint64_t bits[] = {kValueLanes, kValueLanes};
    OverRepeats<kOpcode, T, T>({to, from}, bits, whole, ReduceStrides(1, 1, 8));
  }
  if (rest == 0) return whole;
  const uint64_t bits[] = {rest >= 32 ? kValueLanes : kValueLanes >> (64 - 2 * rest),
                           rest > 32 ? kValueLanes >> (128 - 2 * rest) : 0};
  OverRepeats<kOpcode, T, T>(
      {to + sizeof(T) * 2 * whole, from + uint64_t{AscendC::ONE_REPEAT_BYTE_SIZE} * whole}, bits, 1,
      ReduceStrides(1, 1, 8));
  return whole + 1;
}

// `work` holds one pair for each of `repeats` repeats. Writes the extreme and its index in the source to
// `dst`.
template <Opcode kOpcode, class T>
PEMSIM_INLINE void FoldWithIndex(uint64_t dst, uint64_t work, int32_t repeats, int32_t elements_per_repeat) {
  // Three more levels cover the most repeats that an instruction takes.
  uint64_t levels[4] = {work};
  int32_t top = 0;
  for (int32_t pairs = repeats; pairs > 1; ++top) {
    levels[top + 1] = levels[top] + WholeBlocks(sizeof(T) * 2 * pairs);
    pairs = FoldPairs<kOpcode, T>(levels[top + 1], levels[top], pairs);
  }
  Handover<HardEvent::V_S>();
  using Word = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  const auto words = [](uint64_t address) __attribute__((always_inline)) {
    return reinterpret_cast<Word*>(address);  // NOLINT(performance-no-int-to-ptr)
  };
  uint32_t pair = 0;
  for (int32_t level = top; level > 0; --level)
    pair = (pair * kLanesOf<T> + words(levels[level])[2 * pair + 1]) / 2;
  const Word value = words(levels[top])[0];
  words(dst)[1] = static_cast<Word>(pair * elements_per_repeat + words(work)[2 * pair + 1]);
  words(dst)[0] = value;
  Handover<HardEvent::S_V>();
  Handover<HardEvent::S_MTE3>();
}

// `first_level(to, layout)` reduces each of the source's repeats.
template <Opcode kOpcode, class T, class FirstLevel>
PEMSIM_INLINE void ReduceExtreme(const LocalTensor<T>& dst, const LocalTensor<T>& work, int32_t repeats,
                                 int32_t elements_per_repeat, bool with_index, FirstLevel first_level) {
  const ExtremeLayout layout = with_index ? ExtremeLayout::kValueIndex : ExtremeLayout::kValue;
  first_level(repeats <= 1 ? dst.UbAddress() : work.GetPhyAddr(), static_cast<uint64_t>(layout));
  if (repeats <= 1) return;
  if (with_index) {
    FoldWithIndex<kOpcode, T>(dst.UbAddress(), work.GetPhyAddr(), repeats, elements_per_repeat);
  } else {
    FoldValues<kOpcode, T>(dst.UbAddress(), work.GetPhyAddr(), repeats);
  }
}

}  // namespace pemsim

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

template <class T, bool isSetMask = true>
PEMSIM_INLINE void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, pemsim::Mask mask,
                                  int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,
                                  int32_t srcRepStride) {
  pemsim::OverRepeats<pemsim::Opcode::kVcadd, T, T, isSetMask>(
      {dst.UbAddress(), src.UbAddress()}, mask, repeatTime,
      pemsim::ReduceStrides(dstRepStride, srcBlkStride, srcRepStride));
}

// Repeats are added in order. The sum is ready for the scalar unit when the call returns.
template <class T, bool isSetMask = true>
PEMSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& /*sharedTmpBuffer*/, int32_t count) {
  pemsim::OverCount<pemsim::Opcode::kVcadd, T, T, isSetMask>({dst.UbAddress(), src.UbAddress(), 0, 1}, count);
  pemsim::Handover<HardEvent::V_S>();
}

// Repeats are added as a tree.
template <class T>
PEMSIM_INLINE void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<T>& sharedTmpBuffer, pemsim::Mask mask, int32_t repeatTime,
                             int32_t srcRepStride) {
  const LocalTensor<T>& sums = repeatTime <= 1 ? dst : sharedTmpBuffer;
  pemsim::ReduceRepeats<pemsim::Opcode::kVcadd, T>({sums.UbAddress(), src.UbAddress()}, mask, repeatTime,
                                                   srcRepStride, sizeof(T));
  if (repeatTime > 1)
    pemsim::FoldValues<pemsim::Opcode::kVcadd, T>(dst.UbAddress(), sharedTmpBuffer.GetPhyAddr(), repeatTime);
}

#define PEMSIM_EXTREME(Which, opcode)                                                                     \
  template <class T, bool isSetMask = true>                                                               \
  PEMSIM_INLINE void WholeReduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src,             \
                                        pemsim::Mask mask, int32_t repeatTime, int32_t dstRepStride,      \
                                        int32_t srcBlkStride, int32_t srcRepStride,                       \
                                        ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {             \
    pemsim::OverRepeats<pemsim::Opcode::opcode, T, T, isSetMask>(                                         \
        {dst.UbAddress(), src.UbAddress(), 0, static_cast<uint64_t>(order)}, mask, repeatTime,            \
        pemsim::ReduceStrides(dstRepStride, srcBlkStride, srcRepStride));                                 \
  }                                                                                                       \
  template <class T>                                                                                      \
  PEMSIM_INLINE void Reduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                                   const LocalTensor<T>& sharedTmpBuffer, int32_t count,                  \
                                   bool calIndex = false) {                                               \
    constexpr int32_t kLanes = pemsim::kLanesOf<T>;                                                       \
    pemsim::ReduceExtreme<pemsim::Opcode::opcode>(                                                        \
        dst, sharedTmpBuffer, (count + kLanes - 1) / kLanes, kLanes, calIndex,                            \
        [&](uint64_t to, uint64_t layout) __attribute__((always_inline)) {                                \
          pemsim::OverCount<pemsim::Opcode::opcode, T, T>({to, src.UbAddress(), 0, layout}, count);       \
        });                                                                                               \
  }                                                                                                       \
  template <class T>                                                                                      \
  PEMSIM_INLINE void Reduce##Which(const LocalTensor<T>& dst, const LocalTensor<T>& src,                  \
                                   const LocalTensor<T>& sharedTmpBuffer, pemsim::Mask mask,              \
                                   int32_t repeatTime, int32_t srcRepStride, bool calIndex = false) {     \
    pemsim::ReduceExtreme<pemsim::Opcode::opcode>(                                                        \
        dst, sharedTmpBuffer, repeatTime, srcRepStride * pemsim::ElementsIn<T>(pemsim::kBlock), calIndex, \
        [&](uint64_t to, uint64_t layout) __attribute__((always_inline)) {                                \
          pemsim::ReduceRepeats<pemsim::Opcode::opcode, T>({to, src.UbAddress(), 0, layout}, mask,        \
                                                           repeatTime, srcRepStride,                      \
                                                           sizeof(T) * (calIndex ? 2 : 1));               \
        });                                                                                               \
  }
PEMSIM_EXTREME(Max, kVcmax)
PEMSIM_EXTREME(Min, kVcmin)
#undef PEMSIM_EXTREME

// These older names take the number of repeats before the mask.
#define PEMSIM_GROUP_REDUCE(Name, opcode)                                                           \
  template <class T, bool isSetMask = true>                                                         \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, \
                          pemsim::Mask mask, int32_t dstRepStride, int32_t srcBlkStride,            \
                          int32_t srcRepStride) {                                                   \
    pemsim::OverRepeats<pemsim::Opcode::opcode, T, T, isSetMask>(                                   \
        {dst.UbAddress(), src.UbAddress()}, mask, repeatTime,                                       \
        pemsim::ReduceStrides(dstRepStride, srcBlkStride, srcRepStride));                           \
  }
PEMSIM_GROUP_REDUCE(BlockReduceSum, kVcgadd)
PEMSIM_GROUP_REDUCE(BlockReduceMax, kVcgmax)
PEMSIM_GROUP_REDUCE(BlockReduceMin, kVcgmin)
PEMSIM_GROUP_REDUCE(PairReduceSum, kVcpadd)
#undef PEMSIM_GROUP_REDUCE

template <class T, bool isSetMask = true>
PEMSIM_INLINE void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime,
                                   int32_t mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride,
                                   int32_t dstRepStride, int32_t srcRepStride) {
  WholeReduceSum<T, isSetMask>(dst, src, mask, repeatTime, dstRepStride, srcBlkStride, srcRepStride);
}

enum class ReduceType : uint8_t { NONE, SUM, MAX, MIN };

#define PEMSIM_TYPED_REDUCE(Name, sum, largest, smallest)                                                  \
  template <ReduceType reduceType, class T, class U, bool isSetMask = true>                                \
  PEMSIM_INLINE void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, pemsim::Mask mask,         \
                          int32_t repeatTime, int32_t dstRepStride, int32_t srcBlkStride,                  \
                          int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {      \
    using pemsim::Opcode;                                                                                  \
    constexpr bool kSums = reduceType == ReduceType::SUM;                                                  \
    static_assert(kSums || (reduceType != ReduceType::NONE && Opcode::sum != Opcode::largest),             \
                  #Name " lacks this reduceType");                                                         \
    pemsim::OverRepeats<kSums                           ? Opcode::sum                                      \
                        : reduceType == ReduceType::MAX ? Opcode::largest                                  \
                                                        : Opcode::smallest,                                \
                        T, U, isSetMask>(                                                                  \
        {dst.UbAddress(), src.UbAddress(), 0, kSums ? 0 : static_cast<uint64_t>(order)}, mask, repeatTime, \
        pemsim::ReduceStrides(dstRepStride, srcBlkStride, srcRepStride));                                  \
  }
// NOLINTBEGIN(misc-redundant-expression, bugprone-branch-clone): pairs can only be summed.
PEMSIM_TYPED_REDUCE(ReduceRepeat, kVcadd, kVcmax, kVcmin)
PEMSIM_TYPED_REDUCE(ReduceDataBlock, kVcgadd, kVcgmax, kVcgmin)
PEMSIM_TYPED_REDUCE(ReducePairElem, kVcpadd, kVcpadd, kVcpadd)
// NOLINTEND(misc-redundant-expression, bugprone-branch-clone)
#undef PEMSIM_TYPED_REDUCE

// What the last reduction of repeats found over all of them.
template <class T>
PEMSIM_INLINE T GetReduceRepeatSumSpr() {
  return pemsim::FromBits<T>(pemsim::ResultOf(pemsim::VectorResult::kSum));
}
template <class T>
PEMSIM_INLINE T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}
// The register's bits.
PEMSIM_INLINE int64_t GetAccVal() {
  return static_cast<int64_t>(pemsim::ResultOf(pemsim::VectorResult::kSum));
}

template <class T>
PEMSIM_INLINE void GetReduceRepeatMaxMinSpr(T& maxMinValue, T& maxMinIndex) {
  const uint64_t extreme = pemsim::ResultOf(pemsim::VectorResult::kExtreme);
  maxMinValue = pemsim::FromBits<T>(extreme);
  maxMinIndex = pemsim::FromBits<T>(extreme >> 32);
}
template <class T>
PEMSIM_INLINE void GetReduceMaxMinCount(T& maxMinValue, T& maxMinIndex) {
  GetReduceRepeatMaxMinSpr(maxMinValue, maxMinIndex);
}

}  // namespace AscendC
