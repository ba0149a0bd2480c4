// Filling the cube core's buffers with a constant, a bias, or sparse weights.
#include "isa/cube.h"
#include "isa/numbers.h"

namespace pemsim {
namespace {

Access FilledBy(const Instruction& instruction, Space space) {
  const auto operands = instruction.As<FillOperands>();
  const int64_t unit = space == Space::kL1 ? kBlockBytes : kFractalBytes;
  const int64_t length = unit * AtMost(instruction, "blockNum", operands.blocks, INT16_MAX);
  return AccessAt(space, Direction::kWrite, operands.dst, length,
                  {AtMost(instruction, "repeatTimes", operands.repeats, INT16_MAX),
                   Bytes(length + unit * AtMost(instruction, "dstGap", operands.dst_gap, INT16_MAX))});
}

bool Widens(const Instruction& instruction) {
  return instruction.src_type == DataType::kF16 && instruction.dst_type == DataType::kF32;
}

Route BiasRoute(const Instruction& instruction) {
  if (!Widens(instruction) && instruction.src_type != instruction.dst_type)
    ThrowUnsupportedTypes(instruction);
  Route route = BlockCopyRoute(instruction, Space::kL1, Space::kBias);
  if (Widens(instruction)) {
    route.to.inner.pitch += route.to.length;
    route.to.length += route.to.length;
  }
  return route;
}

void MoveBias(const Instruction& instruction, const Route& route, const Machine& machine) {
  if (!Widens(instruction)) return MovePieces(instruction, route, machine);
  for (int64_t piece = 0; piece < route.from.inner.count; ++piece) {
    const std::byte* from = machine.At(route.from) + route.from.inner.pitch.count() * piece;
    std::byte* to = machine.At(route.to) + route.to.inner.pitch.count() * piece;
    for (int64_t at = 0; at < route.from.length.count(); at += sizeof(Half))
      Store(to + 2 * at, static_cast<float>(Load<Half>(from + at)));
  }
}

Route SparseRoute(const Instruction& instruction) {
  const auto operands = instruction.As<SparseLoadOperands>();
  if (instruction.dst_type != DataType::kS8) ThrowUnsupportedTypes(instruction);
  const int64_t bytes = kFractalBytes * AtMost(instruction, "repeatTimes", operands.repeats, UINT8_MAX);
  const int64_t skipped = kFractalBytes * AtMost(instruction, "startIndex", operands.start, UINT16_MAX);
  return {AccessAt(Space::kL1, Direction::kRead, operands.src + skipped, bytes),
          AccessAt(Space::kL0B, Direction::kWrite, operands.dst, bytes)};
}

Access SparseIndicesOf(const Instruction& instruction, const Route& route) {
  const auto operands = instruction.As<SparseLoadOperands>();
  return AccessAt(Space::kL1, Direction::kRead, operands.indices + operands.start * kFractalBytes / 4,
                  route.to.length.count() / 4);
}

}  // namespace

template <Space kSpace>
Semantics FillBlocks() {
  return {[](const Instruction& instruction, Footprint& footprint) {
            if (BitsOf(instruction.dst_type) != 16 && BitsOf(instruction.dst_type) != 32)
              ThrowUnsupportedTypes(instruction);
            AddAligned(instruction, footprint, FilledBy(instruction, kSpace), AlignmentOf(kSpace));
          },
          [](const Instruction& instruction, const Machine& machine) {
            const Access to = FilledBy(instruction, kSpace);
            auto word = static_cast<uint32_t>(instruction.As<FillOperands>().value);
            if (BitsOf(instruction.dst_type) == 16) word = (word & 0xFFFF) * 0x10001;
            for (int64_t piece = 0; piece < to.inner.count; ++piece) {
              for (int64_t at = 0; at < to.length.count(); at += sizeof word)
                Store(machine.At(to) + to.inner.pitch.count() * piece + at, word);
            }
          }};
}

template Semantics FillBlocks<Space::kL1>();
template Semantics FillBlocks<Space::kL0A>();
template Semantics FillBlocks<Space::kL0B>();

Semantics LoadSparse() {
  return {[](const Instruction& instruction, Footprint& footprint) {
            const Route route = SparseRoute(instruction);
            AddRoute(instruction, footprint, route, SparseIndicesOf(instruction, route));
          },
          [](const Instruction& instruction, const Machine& machine) {
            const Route route = SparseRoute(instruction);
            const Access from = SparseIndicesOf(instruction, route);
            SparseIndices& indices = *machine.sparse_indices;
            indices.resize(std::max<size_t>(indices.size(), route.to.End().value() / 4));
            std::memcpy(&indices[route.to.base.value() / 4], machine.At(from), from.length.count());
            MovePieces(instruction, route, machine);
          }};
}

Semantics LoadBias() { return Transfer<BiasRoute, MoveBias>(); }

}  // namespace pemsim
