// Sorting records of a score and an index, highest score first.
#pragma once

#include "copy.h"
#include "vector_gather.h"

namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  PEMSIM_INLINE MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                               const LocalTensor<T>& third, const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  PEMSIM_INLINE constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops,
                                       uint16_t valid, uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <class T>
PEMSIM_INLINE void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                          const LocalTensor<uint32_t>& src1, int32_t repeatTime) {
  pemsim::Emit<pemsim::Opcode::kVsort, T>(dst.UbAddress(), src0.UbAddress(), src1.UbAddress(), repeatTime);
}

template <class T>
PEMSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src,
                           const MrgSort4Info& params) {
  const uint16_t* lengths = params.elementLengths;
  pemsim::Emit<pemsim::Opcode::kVmerge, T>(dst.UbAddress(), src.src1.UbAddress(), src.src2.GetPhyAddr(),
                                           src.src3.GetPhyAddr(), src.src4.GetPhyAddr(),
                                           pemsim::Pack<16>(lengths[0], lengths[1], lengths[2], lengths[3]),
                                           params.validBit, params.repeatTimes, params.ifExhaustedSuspension);
}

PEMSIM_INLINE void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                                    uint16_t& mrgSortList4) {
  const uint64_t taken = pemsim::ResultOf(pemsim::VectorResult::kMerged);
  mrgSortList1 = taken;
  mrgSortList2 = taken >> 16;
  mrgSortList3 = taken >> 32;
  mrgSortList4 = taken >> 48;
}

template <class T, bool isExhaustedSuspension = false>
PEMSIM_INLINE void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                           const uint16_t elementCountList[MRG_SORT_ELEMENT_LEN],
                           uint32_t sortedNum[MRG_SORT_ELEMENT_LEN], uint16_t validBit, int32_t repeatTime) {
  MrgSort(dst, sortList, MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, repeatTime));
  if constexpr (isExhaustedSuspension) {
    const uint64_t taken = pemsim::ResultOf(pemsim::VectorResult::kMerged);
    for (int32_t i = 0; i < MRG_SORT_ELEMENT_LEN; ++i) sortedNum[i] = taken >> (16 * i) & UINT16_MAX;
  }
}

// How many elements of T that many records take.
template <class T>
PEMSIM_INLINE constexpr uint32_t GetSortLen(uint32_t elemCount) {
  return elemCount * (8 / sizeof(T));
}
template <class T>
PEMSIM_INLINE constexpr uint32_t GetSortOffset(uint32_t elemOffset) {
  return GetSortLen<T>(elemOffset);
}

// This chip sorts the scores as they are.
template <class T>
PEMSIM_INLINE void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/,
                          int32_t /*repeatTime*/) {
  concat = src;
}

template <class T>
PEMSIM_INLINE void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                           const LocalTensor<T>& sorted, int32_t repeatTime) {
  constexpr uint64_t kSecondOfTwo = 2;
  constexpr uint64_t kScores = sizeof(T) == 2 ? 3 : 1;
  constexpr uint64_t kBlocks = pemsim::PackStrides(0, 1);
  constexpr uint64_t kRepeats = pemsim::PackStrides(0, DEFAULT_REPEAT_STRIDE);
  SetMaskNorm();
  pemsim::Emit<pemsim::Opcode::kVcompress, T>(dstValue.GetPhyAddr(), sorted.GetPhyAddr(), 0, repeatTime,
                                              kBlocks, kRepeats, kScores);
  pemsim::Emit<pemsim::Opcode::kVcompress, uint32_t>(dstIndex.GetPhyAddr(), sorted.GetPhyAddr(), 0,
                                                     repeatTime, kBlocks, kRepeats, kSecondOfTwo);
}

// A full sort merges runs four at a time, to and fro between dst and tmp, starting so that it ends in dst.
template <class T, bool isFullSort>
PEMSIM_INLINE void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                        const LocalTensor<uint32_t>& index, const LocalTensor<T>& tmp, int32_t repeatTime) {
  constexpr uint32_t kFirstRun = 32;
  const uint32_t total = isFullSort ? repeatTime * kFirstRun : 0;
  bool in_tmp = false;
  for (uint32_t run = kFirstRun; run < total; run *= 4) in_tmp = !in_tmp;
  Sort32(in_tmp ? tmp : dst, concat, index, repeatTime);
  for (uint32_t run = kFirstRun; run < total; run *= 4, in_tmp = !in_tmp) {
    const auto merge = [&](uint32_t first, uint32_t repeats) __attribute__((always_inline)) {
      const auto queue = [&](uint32_t i) __attribute__((always_inline)) {
        return (in_tmp ? tmp : dst)[GetSortOffset<T>(first + i * run)];
      };
      uint16_t lengths[MRG_SORT_ELEMENT_LEN];
      for (uint32_t i = 0; i < MRG_SORT_ELEMENT_LEN; ++i)
        lengths[i] = min(run, total - min(total, first + i * run));
      MrgSort((in_tmp ? dst : tmp)[GetSortOffset<T>(first)], {queue(0), queue(1), queue(2), queue(3)},
              MrgSort4Info(lengths, false, 0b1111, repeats));
    };
    pipe_barrier(PIPE_V);
    const uint32_t whole = total / (4 * run);
    if (whole > 0) merge(0, whole);
    if (total % (4 * run) != 0) merge(whole * 4 * run, 1);
  }
}

}  // namespace AscendC
