#include "profiler/checks/overlap_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "profiler/checks/overlap.h"

namespace pemsim {
namespace {

// A bit for each byte of the block that holds an active lane.
uint32_t ActiveBytes(const VectorLayout& layout, const VectorOperand& operand, int64_t repeat,
                     int64_t block) {
  const LaneMask lanes = operand.InBlock(layout.MaskOf(repeat), block);
  if (lanes == 0) return 0;
  if (lanes == FirstLanes(operand.LanesPerBlock()) || operand.element_bits < 8) return UINT32_MAX;
  const int64_t size = operand.element_bits / 8;
  uint32_t bytes = 0;
  for (int64_t lane = 0; lane < operand.LanesPerBlock(); ++lane) {
    if (HasLane(lanes, lane)) bytes |= static_cast<uint32_t>(FirstLanes(size)) << (lane * size);
  }
  return bytes;
}

// The one form in which the chip waits for the repeat before.
bool Accumulates(const Instruction& instruction, const VectorLayout& layout, const VectorOperand& source) {
  using enum Opcode;
  constexpr std::array kWaiting = {kVadd, kVsub, kVmul, kVmax, kVmin, kVaddRelu, kVsubRelu};
  return &source == &layout.src1 && std::ranges::count(kWaiting, instruction.info->opcode) > 0 &&
         instruction.dst_type != DataType::kS16 &&
         (layout.dst.repeat_stride == Bytes() || source.repeat_stride == Bytes());
}

// Only the distances between operands matter.
size_t DigestOf(const Instruction& instruction, const VectorLayout& layout) {
  const auto operands = instruction.As<VectorOperands>();
  const auto distance = [&](const VectorOperand& source) {
    return source.present() ? source.base.value() - operands.dst : 0;
  };
  const std::array<uint64_t, 11> words = {
      Index(instruction.info->opcode) | Index(instruction.dst_type) << 8 | Index(instruction.src_type) << 16,
      instruction.mode,
      distance(layout.src0),
      distance(layout.src1),
      operands.block_strides,
      operands.repeat_strides,
      operands.argument,
      static_cast<uint64_t>(layout.repeats),
      instruction.control[Control::kMaskCounts],
      instruction.control[Control::kMaskLow],
      instruction.control[Control::kMaskHigh]};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), sizeof words});
}

// The usual work in place, in which each lane is read and then written.
bool IsPlainlyInPlace(const Instruction& instruction, const Footprint& footprint, const Access& written) {
  const auto operands = instruction.As<VectorOperands>();
  if (instruction.mode != kContiguous || BitsOf(instruction.dst_type) > BitsOf(instruction.src_type))
    return false;
  const Bytes span = written.End() - Address(operands.dst);
  return std::ranges::all_of(footprint, [&](const Access& access) {
    const bool is_apart = access.End() <= Address(operands.dst) || access.base >= written.End();
    return access.writes() || is_apart || (access.base == Address(operands.dst) && access.Span() >= span);
  });
}

bool NeedsSeparateOperands(const Instruction& instruction) {
  const Opcode opcode = instruction.info->opcode;
  if (opcode != Opcode::kVtranspose) return opcode == Opcode::kVbrcb || opcode == Opcode::kVmerge;
  const auto shape = instruction.As<TransposeOperands>();
  return shape.matrices > 1 || shape.rows != kFractalRows || shape.columns != kFractalRows;
}

// Whether neighbours along one of the access's two dimensions share bytes.
bool OverlapsItself(const Access& access) {
  const auto is_crowded = [&](const Repetition& pieces) {
    return pieces.count > 1 && pieces.pitch < access.length;
  };
  return !access.approximate && (is_crowded(access.inner) || is_crowded(access.outer));
}

}  // namespace

void OverlapRules::OnIssue(const IssueEvent& event) {
  using enum Opcode;
  const Instruction& instruction = event.instruction;
  const InstructionInfo& info = *instruction.info;
  if (event.footprint.empty()) return;
  const Access& written = *std::prev(event.footprint.end());
  constexpr std::array kUnordered = {kGmToL1Nd2Nz, kGmToUbNd2Nz,    kL0CToGm,
                                     kL0CToL1,     kL1ToL0ASquares, kL1ToL0BSquares};
  if (info.pipe != Pipe::kVector) {
    if (!OverlapsItself(written) || std::ranges::count(kUnordered, info.opcode) == 0) return;
    core_.Break(Rule::kOverlappingWrites, event.site, [&] {
      const Repetition& pieces =
          written.inner.count > 1 && written.inner.pitch < written.length ? written.inner : written.outer;
      return fmt::format("{} writes {} pieces of {} bytes at a pitch of {}", info.name, pieces.count,
                         written.length.count(), pieces.pitch.count());
    });
    return;
  }
  // A last, shorter repeat is an access of its own.
  const Access& first_written = *std::ranges::find_if(event.footprint.begin(), &written, &Access::writes);
  const auto is_hit = [&](const Access& read) {
    return !read.writes() && !read.approximate && read.base < written.End() &&
           first_written.base < read.End();
  };
  const Access* hit = std::ranges::find_if(event.footprint, is_hit);
  if (!written.writes() || hit == event.footprint.end()) return;
  if (NeedsSeparateOperands(instruction)) {
    if (const std::optional<ByteRange> shared = Overlap(*hit, written)) {
      core_.Break(Rule::kSeparateOperands, event.site, [&] {
        return fmt::format("{} reads and writes {}", info.name, Describe(Space::kUb, *shared));
      });
    }
    return;
  }
  const bool copies_rows = info.opcode == kVcopy && instruction.control[Control::kMaskCounts] != 0;
  if (info.semantics.layout == nullptr || copies_rows ||
      IsPlainlyInPlace(instruction, event.footprint, written))
    return;
  CheckRepeats(event, info.semantics.layout(instruction));
}

void OverlapRules::CheckRepeats(const IssueEvent& event, const VectorLayout& layout) {
  constexpr size_t kMostRemembered = 4096;
  const size_t digest = DigestOf(event.instruction, layout);
  if (harmless_.contains(digest)) return;
  ++instructions_;
  for (int64_t repeat = 0; repeat < layout.repeats; ++repeat) {
    for (const VectorOperand* source : {&layout.src0, &layout.src1}) {
      if (!source->present()) continue;
      if (ReadsEarlierRepeat(event, layout, *source, repeat) ||
          OverlapsInPart(event, layout, *source, repeat))
        return;
    }
    MarkWritten(event, layout, repeat);
  }
  if (harmless_.size() == kMostRemembered) harmless_.clear();
  harmless_.insert(digest);
}

OverlapRules::Written& OverlapRules::BlockAt(Address address) {
  const size_t index = address.value() / kBlockBytes;
  if (index >= blocks_.size()) blocks_.resize(index + 1);
  Written& block = blocks_[index];
  if (block.instruction != instructions_) block = {instructions_};
  return block;
}

bool OverlapRules::ReadsEarlierRepeat(const IssueEvent& event, const VectorLayout& layout,
                                      const VectorOperand& source, int64_t repeat) {
  if (Accumulates(event.instruction, layout, source)) return false;
  for (int64_t block = 0; block < layout.Blocks(source); ++block) {
    const uint32_t read = ActiveBytes(layout, source, repeat, block);
    const Address address = source.BlockAt(repeat, block);
    if (read == 0 || (BlockAt(address).bytes & read) == 0) continue;
    core_.Break(Rule::kRepeatOverlap, event.site, [&] {
      return fmt::format("repeat {} of {} reads {} at byte {} of UB, which repeat {} has written", repeat,
                         event.instruction.info->name, &source == &layout.src0 ? "src0" : "src1",
                         address.value(), BlockAt(address).repeat);
    });
    return true;
  }
  return false;
}

// A narrower result may lie over its source, as it does in many of the vendor's operators.
bool OverlapRules::OverlapsInPart(const IssueEvent& event, const VectorLayout& layout,
                                  const VectorOperand& source, int64_t repeat) const {
  const VectorOperand& dst = layout.dst;
  if (dst.element_bits < source.element_bits) return false;
  const bool widens = dst.element_bits > source.element_bits;
  for (int64_t to = 0; to < layout.Blocks(dst); ++to) {
    for (int64_t from = 0; from < layout.Blocks(source); ++from) {
      const Address address = dst.BlockAt(repeat, to);
      if (address != source.BlockAt(repeat, from) || (to == from && !widens)) continue;
      if ((ActiveBytes(layout, dst, repeat, to) & ActiveBytes(layout, source, repeat, from)) == 0) continue;
      core_.Break(widens ? Rule::kWideningOverlap : Rule::kPartialOverlap, event.site, [&] {
        return fmt::format("in repeat {} of {}, byte {} of UB is block {} of dst and block {} of {}", repeat,
                           event.instruction.info->name, address.value(), to, from,
                           &source == &layout.src0 ? "src0" : "src1");
      });
      // A later repeat may break the graver rule.
      return !widens;
    }
  }
  return false;
}

void OverlapRules::MarkWritten(const IssueEvent& event, const VectorLayout& layout, int64_t repeat) {
  const auto mark = [&](Address address, uint32_t bytes) {
    if (bytes == 0) return;
    Written& block = BlockAt(address);
    block.bytes |= bytes;
    block.repeat = repeat;
  };
  if (layout.dst.present()) {
    for (int64_t block = 0; block < layout.Blocks(layout.dst); ++block)
      mark(layout.dst.BlockAt(repeat, block), ActiveBytes(layout, layout.dst, repeat, block));
    return;
  }
  // A reduction has a piece for each repeat, unless it has one result for all.
  const Access& results = *std::ranges::find_if(event.footprint, &Access::writes);
  if (results.inner.count < layout.repeats - 1 || results.length > Bytes(kBlockBytes)) return;
  if (repeat >= results.inner.count ||
      (results.inner.count == 1 && event.instruction.info->opcode == Opcode::kVcadd))
    return;
  const Address result = results.base + results.inner.pitch * repeat;
  mark(result, static_cast<uint32_t>(FirstLanes(results.length.count()) << result.value() % kBlockBytes));
}

}  // namespace pemsim
