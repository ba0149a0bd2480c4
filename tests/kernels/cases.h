// Arguments that tell a test kernel which call to make.
#pragma once

#include <cstdint>

namespace cases {

// Three operands and scratch space in UB.
constexpr uint32_t kRegion = 16384;
constexpr uint32_t kDst = 0;
constexpr uint32_t kSrc0 = kRegion;
constexpr uint32_t kSrc1 = 2 * kRegion;
constexpr uint32_t kExtra = 3 * kRegion;
constexpr uint32_t kImageBytes = 4 * kRegion;

enum class Call : uint8_t {
  kAdd,
  kSub,
  kMul,
  kMax,
  kMin,
  kAdds,
  kMuls,
  kMaxs,
  kMins,
  kDuplicate,
  kRelu,
  kDiv,
  kLeakyRelu,
  kAxpy,
  kAbs,
  kExp,
  kLn,
  kReciprocal,
  kRsqrt,
  kSqrt,
  kSelectTensor,
  kSelectScalar,
  kSelectFirstBits,
};

enum class Form : uint8_t { kCount, kLanes, kBits, kCounterMode, kOutsideMask };

struct Vector {
  Call call;
  Form form;
  uint8_t mode;  // A RoundMode or CMPMODE.
  uint8_t repeats;
  uint32_t count;  // Of elements, or of lanes in each repeat.
  uint64_t bits[2];
  uint8_t block_stride[3];  // dst, src0, src1.
  uint8_t repeat_stride[3];
  float scalar;
};

enum class Reduction : uint8_t { kSum, kMax, kMin };

struct Reduce {
  Reduction reduction;
  bool by_repeats;
  bool with_index;
  uint32_t count;
  uint32_t repeats;
  uint32_t repeat_stride;
};

struct Copy {
  uint16_t bursts;
  uint32_t length;
  uint32_t src_gap;
  uint32_t dst_gap;
  uint8_t left;
  uint8_t right;
};

struct Product {
  uint16_t m;
  uint16_t n;
  uint16_t k;
  bool b_is_transposed;  // Stored as n rows of k.
  bool relu;
};

enum class Fused : uint8_t {
  kAnd,
  kOr,
  kNot,
  kShiftLeft,
  kShiftRight,
  kShiftRightRounding,
  kAddRelu,
  kSubRelu,
  kMulAddDst,
  kFusedMulAdd,
  kMulAddRelu,
  kIndex,
  kCopy,
  kAddReluCast,
  kSubReluCast,
  kMulCast,
  kAddDeqRelu
};

enum class Rearrangement : uint8_t {
  kBrcb,
  kGather,
  kGatherb,
  kGatherMask,
  kCopyRows,
  kTranspose,
  kTransData,
  kSort,
  kMerge
};

struct Drain {
  uint16_t m;
  uint16_t n;
  uint8_t quantization;
  bool row_major;
  bool splits;
  bool relu;
  bool through_l1;
  uint64_t scale;
};

struct Unfold {
  uint16_t height, width, channels;
  uint8_t pads[4];
  uint8_t stride[2], taps[2], dilation[2];  // Width, then height.
  uint16_t first_row, rows, first_column, columns;
  uint8_t route;  // To L0A, to L0A transposed, or to L0B.
};

enum class Meeting : uint8_t { kNone, kFlags, kWorkspace, kGroups };

enum class Fault : uint8_t {
  kCopyPastGm,
  kCopyPastUb,
  kNegativeIndex,
  kVectorPastUb,
  kNegativeCount,
  kScalarPastGm,
  kScalarPastUb,
  kHostPointer,
  kWriteToConstant,
  kStackOverflow,
  kWildJump,
  kBadEventId,
  kMisalignedCopy,
  kMisalignedVector,
  kMisalignedScalar,
  kPlanOverflow,
  kAllocatorOverflow,
  kWaitWithoutSet,
  kScalarWait,
  kCrossedWaits,
  kSamePipeFlag,
  kNoFreeBuffer,
  kEmptyQueue,
  kTooManyEvents,
  kEndless,
  kCubeOnVector,
  kBadType,
  kBadRounding,
  kAssertion,
  kTrap,
  kLeftoverFlag,
};

}  // namespace cases
