#include "isa/vector_gather.h"

#include <fmt/core.h>

#include <vector>

#include "isa/vector_elementwise.h"
#include "sim/finding.h"

namespace pemsim {
namespace {

constexpr uint64_t kMaxElements = uint64_t{1} << 26;
constexpr int64_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

int64_t ElementBytes(const Instruction& instruction) { return BitsOf(instruction.dst_type) / 8; }

void RequireWords(const Instruction& instruction) {
  if (!MovesWords(instruction)) ThrowUnsupportedTypes(instruction);
}

// Operand `position`'s repeats, each of `bytes` in blocks that may be strided.
Access Rows(const Instruction& instruction, int position, int64_t bytes) {
  const auto operands = instruction.As<VectorOperands>();
  const auto stride = [&](uint64_t packed) {
    return Bytes(kBlockBytes) * static_cast<int64_t>(packed >> (16 * position) & 0xFFFF);
  };
  const bool whole = stride(operands.block_strides) == Bytes(kBlockBytes);
  return AccessAt(
      Space::kUb, position == 0 ? Direction::kWrite : Direction::kRead, instruction.operands[position],
      whole ? bytes : std::min(bytes, kBlockBytes),
      {whole ? 1 : DivideUp(bytes, kBlockBytes), stride(operands.block_strides)},
      {AtMost(instruction, "repeatTime", operands.repeats, UINT16_MAX), stride(operands.repeat_strides)});
}

std::byte* InRow(const Machine& machine, const Access& rows, int64_t repeat, int64_t byte) {
  return machine.At(rows) + rows.outer.pitch.count() * repeat +
         rows.inner.pitch.count() * (byte / kBlockBytes) + byte % kBlockBytes;
}

// With the mask in counter mode, these instructions take the count as the length of each repeat.
int64_t RowBytes(const Instruction& instruction) {
  if (instruction.control[Control::kMaskCounts] == 0) return kRepeatBytes;
  return ElementBytes(instruction) *
         AtMost(instruction, "mask", instruction.control[Control::kMaskLow], kMaxElements);
}

bool CopiesRows(const Instruction& instruction) {
  return instruction.control[Control::kMaskCounts] != 0 && instruction.mode != kContiguous;
}

VectorLayout CopyLayout(const Instruction& instruction) {
  VectorLayout layout = LayOut(instruction, {.dst = true, .src0 = true});
  if (CopiesRows(instruction))
    layout.repeats *= static_cast<int64_t>(instruction.As<VectorOperands>().repeats);
  return layout;
}

void PlanCopy(const Instruction& instruction, Footprint& footprint) {
  RequireWords(instruction);
  if (!CopiesRows(instruction)) return AddTensors(instruction, CopyLayout(instruction), footprint);
  AddRoute(instruction, footprint,
           {Rows(instruction, 1, RowBytes(instruction)), Rows(instruction, 0, RowBytes(instruction))});
}

void ExecuteCopy(const Instruction& instruction, const Machine& machine) {
  if (!CopiesRows(instruction)) {
    return RunRepeats(
        instruction, machine, CopyLayout(instruction),
        [](std::byte* dst, const std::byte* src, const std::byte*, const LaneContext&) {
          std::memmove(dst, src, kRepeatBytes);
        },
        0);
  }
  const int64_t bytes = RowBytes(instruction);
  const Access from = Rows(instruction, 1, bytes);
  const Access to = Rows(instruction, 0, bytes);
  for (int64_t repeat = 0; repeat < to.outer.count; ++repeat) {
    for (int64_t at = 0; at < bytes; at += kBlockBytes)
      std::memmove(InRow(machine, to, repeat, at), InRow(machine, from, repeat, at),
                   std::min(kBlockBytes, bytes - at));
  }
}

template <class T>
void CountUpKernel(std::byte* dst, const std::byte* /*src0*/, const std::byte* scalars,
                   const LaneContext& context) {
  const auto first = static_cast<Wide<T>>(Load<T>(scalars));
  for (size_t i = 0; i < kLanes<T>; ++i)
    Store(dst + i * sizeof(T), static_cast<T>(first + static_cast<Wide<T>>(context.repeat * kLanes<T> + i)));
}

RepeatKernel ChooseCountUp(const Instruction& instruction) {
  return [&]<class... T>(TypeList<T...>) {
    RepeatKernel kernel = nullptr;
    ((kernel = HasTypes<T>(instruction) ? CountUpKernel<T> : kernel), ...);
    return kernel;
  }(ArithmeticTypes());
}

// `size` bytes from `address` for each block that is written.
Access PerBlock(const Access& rows, uint64_t address, int64_t size) {
  return AccessAt(Space::kUb, Direction::kRead, address, rows.outer.count * kBlocksPerRepeat * size);
}

void PlanSpread(const Instruction& instruction, Footprint& footprint) {
  RequireWords(instruction);
  const Access to = Rows(instruction, 0, kRepeatBytes);
  AddRoute(instruction, footprint,
           {PerBlock(to, instruction.As<VectorOperands>().src0, ElementBytes(instruction)), to});
}

void ExecuteSpread(const Instruction& instruction, const Machine& machine) {
  const Access to = Rows(instruction, 0, kRepeatBytes);
  const std::byte* from = machine.At(Space::kUb, Address(instruction.As<VectorOperands>().src0));
  const int64_t size = ElementBytes(instruction);
  for (int64_t i = 0; i < to.outer.count * kBlocksPerRepeat; ++i) {
    std::array<uint32_t, kBlockBytes / sizeof(uint32_t)> block;
    block.fill(size == 2 ? Load<uint16_t>(from + 2 * i) * 0x10001U : Load<uint32_t>(from + 4 * i));
    Store(InRow(machine, to, i / kBlocksPerRepeat, i % kBlocksPerRepeat * kBlockBytes), block);
  }
}

// The argument's low byte is the built-in pattern, or 0 for bits at src1. The rest is dst's length, if known.
struct Compression {
  int64_t elements;  // In a repeat.
  int64_t pattern;
  Access source;
  Access bits;
  Access kept;

  int64_t Period() const { return pattern <= 2 ? 2 : pattern <= 6 ? 4 : 1; }
  int64_t Phase() const { return pattern <= 2 ? pattern - 1 : (pattern - 3) % 4; }
};

Compression DescribeCompression(const Instruction& instruction) {
  RequireWords(instruction);
  const auto operands = instruction.As<VectorOperands>();
  const int64_t size = ElementBytes(instruction);
  Compression plan{RowBytes(instruction) / size,
                   AtMost(instruction, "src1Pattern", operands.argument & 0xFF, 7),
                   Rows(instruction, 1, RowBytes(instruction))};
  const int64_t repeats = plan.source.outer.count;
  int64_t most = repeats * plan.elements * size;
  if (plan.pattern != 0) {
    most = repeats * ((plan.elements - plan.Phase() + plan.Period() - 1) / plan.Period()) * size;
  } else {
    plan.bits = AccessAt(Space::kUb, Direction::kRead, operands.src1, DivideUp(plan.elements, 8), {},
                         Rows(instruction, 2, 0).outer);
    if (operands.argument >> 8 != 0) most = std::min(most, static_cast<int64_t>(operands.argument >> 8));
  }
  plan.kept = Approximate(AccessAt(Space::kUb, Direction::kWrite, operands.dst, most), plan.pattern == 0);
  return plan;
}

void PlanCompress(const Instruction& instruction, Footprint& footprint) {
  const Compression plan = DescribeCompression(instruction);
  AddRoute(instruction, footprint, {plan.source, plan.kept}, plan.bits);
}

void ExecuteCompress(const Instruction& instruction, const Machine& machine) {
  const Compression plan = DescribeCompression(instruction);
  const int64_t size = ElementBytes(instruction);
  int64_t kept = 0;
  for (int64_t repeat = 0; repeat < plan.source.outer.count; ++repeat) {
    for (int64_t i = 0; i < plan.elements; ++i) {
      const bool keeps =
          plan.pattern != 0
              ? i % plan.Period() == plan.Phase()
              : (Load<uint8_t>(machine.At(plan.bits) + plan.bits.outer.pitch.count() * repeat + i / 8) >>
                     i % 8 &
                 1) != 0;
      if (!keeps) continue;
      if (Bytes(++kept * size) > plan.kept.length) {
        throw KernelFault(FindingKind::kOutOfBounds,
                          fmt::format("{} keeps more than the {} bytes that its destination holds",
                                      instruction.info->name, plan.kept.length.count()));
      }
      std::memmove(machine.At(plan.kept) + (kept - 1) * size, InRow(machine, plan.source, repeat, i * size),
                   size);
    }
  }
  (*machine.registers)[VectorResult::kKept] = kept;
}

Access GatheredExtent(const Instruction& instruction) {
  const auto operands = instruction.As<VectorOperands>();
  return Approximate(AccessAt(Space::kUb, Direction::kRead, operands.src0,
                              AtMost(instruction, "the source's length", operands.argument, kMaxElements)));
}

const std::byte* Indexed(const Instruction& instruction, const Machine& machine, int64_t index,
                         int64_t size) {
  const auto operands = instruction.As<VectorOperands>();
  const auto offset =
      Load<uint32_t>(machine.At(Space::kUb, Address(operands.src1)) + index * sizeof(uint32_t));
  const Address address(static_cast<uint32_t>(operands.src0 + offset));
  const bool misaligned = address.value() % size != 0;
  if (misaligned || address + Bytes(size) > Address() + machine.ub_size) {
    throw KernelFault(
        misaligned ? FindingKind::kMisaligned : FindingKind::kOutOfBounds,
        fmt::format("{} reads UB at {:#x}, which is {}: offset number {} is {} bytes", instruction.info->name,
                    address.value(), misaligned ? fmt::format("not a multiple of {}", size) : "past its end",
                    index, offset));
  }
  return machine.At(Space::kUb, address);
}

VectorLayout GatherLayout(const Instruction& instruction) { return LayOut(instruction, {.dst = true}); }

void PlanGather(const Instruction& instruction, Footprint& footprint) {
  RequireWords(instruction);
  const VectorLayout layout = GatherLayout(instruction);
  if (layout.repeats == 0) return;
  const int64_t offsets = (layout.repeats - 1) * layout.lanes + LanesThroughHighest(layout.last_mask);
  footprint.Add(GatheredExtent(instruction));
  AddAligned(instruction, footprint,
             AccessAt(Space::kUb, Direction::kRead, instruction.As<VectorOperands>().src1, offsets * 4),
             kBlockBytes);
  AddTensors(instruction, layout, footprint);
}

void ExecuteGather(const Instruction& instruction, const Machine& machine) {
  const VectorLayout layout = GatherLayout(instruction);
  const int64_t size = ElementBytes(instruction);
  for (int64_t repeat = 0; repeat < layout.repeats; ++repeat) {
    RepeatBuffer buffer;
    for (int64_t lane = 0; lane < layout.lanes; ++lane) {
      if (!HasLane(layout.MaskOf(repeat), lane)) continue;
      const std::byte* from = Indexed(instruction, machine, repeat * layout.lanes + lane, size);
      size == 2 ? Store(&buffer.bytes[2 * lane], Load<uint16_t>(from))
                : Store(&buffer.bytes[4 * lane], Load<uint32_t>(from));
    }
    WriteActiveLanes(machine, layout, repeat, buffer);
  }
}

void PlanGatherBlocks(const Instruction& instruction, Footprint& footprint) {
  const Access to = Rows(instruction, 0, kRepeatBytes);
  if (to.Pieces() == 0) return;
  footprint.Add(GatheredExtent(instruction));
  AddRoute(instruction, footprint,
           {PerBlock(to, instruction.As<VectorOperands>().src1, sizeof(uint32_t)), to});
}

void ExecuteGatherBlocks(const Instruction& instruction, const Machine& machine) {
  const Access to = Rows(instruction, 0, kRepeatBytes);
  for (int64_t i = 0; i < to.outer.count * kBlocksPerRepeat; ++i) {
    std::memmove(InRow(machine, to, i / kBlocksPerRepeat, i % kBlocksPerRepeat * kBlockBytes),
                 Indexed(instruction, machine, i, kBlockBytes), kBlockBytes);
  }
}

}  // namespace

Semantics MaskedCopy() { return {PlanCopy, ExecuteCopy, CopyLayout}; }
Semantics CountUp() { return Elementwise<ChooseCountUp, false, SecondSource::kScalar>(); }
Semantics SpreadToBlocks() { return {PlanSpread, ExecuteSpread}; }
Semantics Compress() { return {PlanCompress, ExecuteCompress}; }
Semantics GatherElements() { return {PlanGather, ExecuteGather, GatherLayout}; }
Semantics GatherBlocks() { return {PlanGatherBlocks, ExecuteGatherBlocks}; }

}  // namespace pemsim
