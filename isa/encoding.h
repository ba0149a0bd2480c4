// The encoding of the pipe instructions. Kernels include this file to emit them.
//
// An instruction is a header word, then one word for every four operands:
//   header   mode[31:23] source type[22:19] destination type[18:15] opcode[14:7] 0x0B
//   operands the rd, rs1, rs2 and rs3 fields of an R4 word with major opcode 0x2B
#pragma once

#include <stdint.h>

namespace pemsim {

constexpr uint32_t kHeaderMajorOpcode = 0x0B;
constexpr uint32_t kOperandsMajorOpcode = 0x2B;
constexpr int kOperandsPerWord = 4;
constexpr int kMaxOperands = 12;

enum class Opcode : uint8_t {
#define INSTRUCTION(id, ...) id,
#include "instructions.def"
#undef INSTRUCTION
};

enum class DataType : uint8_t {
  kNone,
  kS4,
  kS8,
  kU8,
  kS16,
  kU16,
  kS32,
  kU32,
  kS64,
  kU64,
  kF16,
  kBf16,
  kF32,
  kF64
};

constexpr uint32_t HeaderWord(Opcode opcode, DataType destination, DataType source, uint32_t mode) {
  return kHeaderMajorOpcode | static_cast<uint32_t>(opcode) << 7 | static_cast<uint32_t>(destination) << 15 |
         static_cast<uint32_t>(source) << 19 | mode << 23;
}

// The operand registers of an instruction, in order.
#define PEMSIM_OPERANDS(Name, ...)                      \
  struct Name {                                         \
    uint64_t __VA_ARGS__;                               \
    static constexpr const char* kNames = #__VA_ARGS__; \
  }

PEMSIM_OPERANDS(ValueOperands, value);
PEMSIM_OPERANDS(PairOperands, first, second);
// Each stride register has 16 bits for dst, src0 and src1, from the low end, in 32-byte blocks.
// `src1` holds the bits of a scalar in the instructions that take one.
PEMSIM_OPERANDS(VectorOperands, dst, src0, src1, repeats, block_strides, repeat_strides, argument);
PEMSIM_OPERANDS(CopyOperands, dst, src, bursts, blocks, src_gap, dst_gap);
PEMSIM_OPERANDS(PaddedCopyOperands, dst, src, bursts, bytes, src_gap, dst_gap, left, right, pad_value);
PEMSIM_OPERANDS(Nd2NzOperands, dst, src, matrices, rows, columns, src_matrix_stride, src_row_stride,
                dst_column_stride, dst_row_stride, dst_matrix_stride);
PEMSIM_OPERANDS(Load2dOperands, dst, src, start, repeats, src_stride, dst_gap, dst_fractal_gap, flags);
PEMSIM_OPERANDS(MmadOperands, dst, left, right, m, n, k, flags, unit_flag, bias);
PEMSIM_OPERANDS(FixpipeOperands, dst, src, n, m, src_stride, dst_stride, matrices, src_matrix_stride,
                dst_matrix_stride, flags, quantization, unit_flag);
// `filter` has a byte each for the stride, size and dilation, first along the width and then the height.
PEMSIM_OPERANDS(Load3dOperands, dst, src, channels, columns, rows, first_column, first_row, filter, flags);
PEMSIM_OPERANDS(SparseLoadOperands, dst, src, indices, start, repeats);
PEMSIM_OPERANDS(FillOperands, dst, value, repeats, blocks, dst_gap);
PEMSIM_OPERANDS(TransposeOperands, dst, src, matrices, rows, columns);
// Each list has the numbers of 16 blocks, 16 bits each. The last two have dst's field below src's.
PEMSIM_OPERANDS(BlockListOperands, dst0, dst4, dst8, dst12, src0, src4, src8, src12, repeats, repeat_strides,
                high_halves);
PEMSIM_OPERANDS(SortOperands, dst, scores, indices, repeats);
PEMSIM_OPERANDS(MergeOperands, dst, src0, src1, src2, src3, lengths, valid, repeats, stops_when_exhausted);

#undef PEMSIM_OPERANDS

// The mode of a vector instruction whose operands are contiguous. Its stride registers are ignored.
constexpr uint32_t kContiguous = 1;
// Added to any mode: the instruction comes from an intrinsic, and not from a call on tensors or events.
constexpr uint32_t kIntrinsic = 256;

// State that the scalar unit holds and that an instruction captures when it issues.
enum class Control : uint8_t {
  kMaskLow,
  kMaskHigh,
  kLoadRepeat,  // From the low end: 16 bits of stride, 8 of count, and whether it runs along a row.
  kMaskCounts,
  kPadValue,
  kDeqScale,
  kAtomicOperation,
  kAtomicType,
  kFixpipeScale,
  kFixpipeTable,  // The address of a scale for each column.
  kFeatureMap,    // 16 bits each of width and height, then 8 each of left, right, top and bottom padding.
  kLoadPadding,
  kLoadBoundary,  // Unless it is 0, reading a feature map wraps from here to the start of L1.
  kSaturates,     // See isa/saturation.h.
  kHf32,
  kHf32Ties,
  kCastWraps,  // A cast to an integer keeps the low bits of what does not fit.
  kCount
};

enum class Hf32Ties : uint8_t { kToEven, kToZero, kAway };

constexpr uint64_t kLoadOnce = 1 << 16;

enum class Atomic : uint8_t { kOff, kAdd, kMax, kMin };

// Who takes part in a cross-core flag. The first three are Ascend C's modeId. With kPeer the id names a peer,
// and the flag that rises there is the one it keeps for the setter.
enum class CrossCoreScope : uint8_t { kAllOfKind, kBlock, kOtherKind, kPeer, kCount };

// An instruction with either of the last two waits for its part of L0C. The values are Ascend C's.
enum class UnitFlag : uint8_t { kOff, kKeep = 2, kHandOver = 3 };

// Pipes in the mode of a flag or barrier. The values are those of Ascend C's pipe_t.
enum class PipeCode : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kAll, kFixpipe = 10 };

constexpr uint32_t FlagMode(uint32_t from, uint32_t to) { return from | to << 4; }

// The `argument` of the vector instructions that have one. The values are Ascend C's.
enum class Rounding : uint8_t { kDefault, kNearestEven, kDown, kUp, kNearestAway, kTowardZero, kOdd };
enum class Comparison : uint8_t { kLess, kGreater, kEqual, kLessEqual, kGreaterEqual, kNotEqual };
enum class ExtremeLayout : uint8_t { kValueIndex, kIndexValue, kValue, kIndex };

constexpr uint64_t kQuantizeByLane = 1;
constexpr uint64_t kQuantizeIntoSecondHalf = 2;

// What vector instructions leave for the scalar unit. An extreme has its index in the high word.
enum class VectorResult : uint8_t { kSum, kExtreme, kKept, kMerged, kCount };

// Bits of the `flags` operands.
constexpr uint64_t kLoadTransposes = 1;
constexpr uint64_t kLoadDescends = 2;
constexpr uint64_t kLoadWideFilter = 4;
constexpr uint64_t kLoadTallFilter = 8;
constexpr uint64_t kMmadClears = 1;
constexpr uint64_t kMmadAddsBias = 2;
constexpr uint64_t kMmadAlignsK = 4;
constexpr uint64_t kMmadSparse = 8;
constexpr uint64_t kFixpipeRowMajor = 1;
constexpr uint64_t kFixpipeRelu = 2;
constexpr uint64_t kFixpipeSplitsChannels = 4;

// The values are those of Ascend C's QuantMode_t.
enum class Quantization : uint8_t {
  kNone,
  kToHalf,
  kToBfloat16,
  kIntegerToHalf,
  kIntegerToHalfByColumn,
  kFloatToByte,
  kFloatToByteByColumn,
  kIntegerToByte,
  kIntegerToByteByColumn
};

// Why a kernel stops itself, in the mode of TRAP.
enum class TrapKind : uint8_t { kUnsupported, kHang, kOutOfBounds, kAssertion };

}  // namespace pemsim
