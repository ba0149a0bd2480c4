#include "profiler/checks/operand_rules.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "isa/vector_layout.h"
#include "support/text.h"

namespace pemsim {
namespace {

class Operands {
 public:
  Operands(const CheckedCore& core, const IssueEvent& event) : core_(core), event_(event) {}

  void Check() const {
    using enum Opcode;
    if (event_.footprint.empty()) return CheckEmpty();
    if (instruction_.info->semantics.layout != nullptr) CheckLanes();
    switch (instruction_.info->opcode) {
      case kGmToUb:
      case kUbToGm:
        return CheckCopy();
      case kGmToUbPadded:
      case kUbToGmPadded:
        return CheckPaddedCopy();
      case kGmToL1Nd2Nz:
      case kGmToUbNd2Nz:
        return CheckNd2Nz();
      case kL0CToGm:
      case kL0CToL1:
        return CheckFixpipe();
      case kMmad:
        return CheckMmad();
      case kL1ToL0ASquares:
        if (instruction_.dst_type == DataType::kS4) Break(Rule::kNibbleLoad, "writes L0A");
        return;
      case kVmerge:
        return CheckMerge();
      case kVcopy:
        return CheckMaskedCopy();
      case kVbrcb:
        if (Field(instruction_.As<VectorOperands>().block_strides, 0) == 0)
          Break(Rule::kZeroBlockStride, "has a dstBlkStride of 0");
        return;
      case kVrec:
      case kVrsqrt:
        return Break(Rule::kEstimate, "can be off by 1 part in 300");
      default:
        return;
    }
  }

 private:
  static int64_t Field(uint64_t packed, int position) {
    return static_cast<int64_t>(packed >> (16 * position) & 0xFFFF);
  }

  template <class... Values>
  void Break(Rule rule, fmt::format_string<Values...> what, Values&&... values) const {
    core_.Break(rule, event_.site, [&] {
      return fmt::format("{} {}", instruction_.info->name,
                         fmt::format(what, std::forward<Values>(values)...));
    });
  }

  void Within(FieldLimit limit, uint64_t value) const {
    core_.RequireWithin(limit, event_.site, static_cast<int64_t>(value));
  }

  int64_t ElementBytes() const { return DivideUp(BitsOf(instruction_.dst_type), 8); }

  void CheckEmpty() const {
    const auto operands = instruction_.As<VectorOperands>();
    if (instruction_.info->semantics.layout == nullptr || instruction_.control[Control::kMaskCounts] != 0)
      return;
    if (operands.repeats > 0 && Address(operands.dst) >= Address() + core_.launch.ub_size) {
      Break(Rule::kEmptyMaskAddress, "has its destination at byte {} of UB, which has {}", operands.dst,
            Grouped(core_.launch.ub_size.count()));
    }
  }

  void CheckLanes() const {
    const auto operands = instruction_.As<VectorOperands>();
    const bool is_strided = instruction_.mode != kContiguous;
    const bool has_nibbles = instruction_.dst_type == DataType::kS4 || instruction_.src_type == DataType::kS4;
    if (is_strided && instruction_.control[Control::kMaskCounts] == 0)
      Within(FieldLimit::kRepeats, operands.repeats);
    const bool has_zero_stride = is_strided && Field(operands.block_strides, 0) == 0;
    if (!has_zero_stride && !has_nibbles) return;
    const VectorLayout layout = instruction_.info->semantics.layout(instruction_);
    if (has_zero_stride && layout.dst.present() &&
        LanesThroughHighest(layout.MaskOf(0)) > layout.dst.LanesPerBlock())
      Break(Rule::kZeroBlockStride, "has a dstBlkStride of 0");
    constexpr LaneMask kEvenLanes = ~LaneMask{0} / 3;
    if (has_nibbles && (layout.last_mask & kEvenLanes) != (layout.last_mask >> 1 & kEvenLanes))
      Break(Rule::kHalfByte, "has half of a byte in its last repeat's mask");
  }

  void CheckMaskedCopy() const {
    const auto operands = instruction_.As<VectorOperands>();
    if (operands.repeats < 2) return;
    for (const int position : {0, 1})
      Within(FieldLimit::kCopyRepeatStride, Field(operands.repeat_strides, position));
  }

  void CheckMerge() const {
    const auto operands = instruction_.As<MergeOperands>();
    for (int queue = 0; queue < 4; ++queue) {
      if ((operands.valid >> queue & 1) != 0)
        Within(FieldLimit::kMergeLength, Field(operands.lengths, queue));
    }
  }

  void CheckCopy() const {
    const uint64_t address = event_.footprint.In(Space::kGm)->base.value();
    if ((address & (ElementBytes() - 1)) != 0)
      Break(Rule::kElementAlignment, "copies {} at {:#x}", Name(instruction_.dst_type), address);
  }

  void CheckPaddedCopy() const {
    const auto operands = instruction_.As<PaddedCopyOperands>();
    if ((operands.bytes & (ElementBytes() - 1)) != 0)
      Break(Rule::kWholeElements, "copies {} bytes of {}", operands.bytes, Name(instruction_.dst_type));
    const bool pads = instruction_.mode == 1 && operands.left + operands.right > 0;
    if (pads && ElementBytes() == sizeof(uint64_t) && operands.pad_value != 0)
      Break(Rule::kWidePadValue, "pads with {:#x}", operands.pad_value);
  }

  void CheckNd2Nz() const {
    const auto operands = instruction_.As<Nd2NzOperands>();
    if (operands.rows > 1) {
      Within(FieldLimit::kNd2NzRowStride, operands.src_row_stride);
      Within(FieldLimit::kNd2NzRowPitch, operands.dst_row_stride);
    }
    if (operands.columns * ElementBytes() > kBlockBytes)
      Within(FieldLimit::kNd2NzColumnPitch, operands.dst_column_stride);
  }

  void CheckMmad() const {
    const auto operands = instruction_.As<MmadOperands>();
    if ((operands.flags & kMmadSparse) != 0 && (operands.m == 1 || (operands.flags & kMmadAlignsK) != 0))
      Break(Rule::kSparseShape, "has m = {} and kDirectionAlign = {}", operands.m,
            (operands.flags & kMmadAlignsK) != 0);
  }

  void CheckFixpipe() const {
    using enum Quantization;
    const auto operands = instruction_.As<FixpipeOperands>();
    const bool row_major = (operands.flags & kFixpipeRowMajor) != 0;
    const bool splits = (operands.flags & kFixpipeSplitsChannels) != 0;
    if (splits && (row_major || instruction_.dst_type != DataType::kF32))
      Break(Rule::kChannelSplit, "splits the channels of {} in {}", Name(instruction_.dst_type),
            row_major ? "ND" : "NZ");
    if (row_major) {
      Within(FieldLimit::kFixpipeRows, operands.m);
      if (operands.matrices > 1) Within(FieldLimit::kFixpipeMatrixStride, operands.src_matrix_stride);
    } else {
      Within(splits ? FieldLimit::kFixpipeSplitColumns : FieldLimit::kFixpipeColumns, operands.n);
    }
    const auto mode = static_cast<Quantization>(operands.quantization);
    if (mode != kIntegerToHalf && mode != kFloatToByte && mode != kIntegerToByte) return;
    const auto scale =
        std::bit_cast<float>(static_cast<uint32_t>(instruction_.control[Control::kFixpipeScale]));
    if (scale != 0 && !std::isnormal(scale)) Break(Rule::kQuantizationScale, "scales by {}", scale);
  }

  const CheckedCore& core_;
  const IssueEvent& event_;
  const Instruction& instruction_ = event_.instruction;
};

}  // namespace

void CheckOperands(const CheckedCore& core, const IssueEvent& event) { Operands(core, event).Check(); }

}  // namespace pemsim
