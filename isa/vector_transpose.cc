#include "isa/vector_transpose.h"

#include <algorithm>
#include <vector>

#include "isa/copies.h"
#include "isa/numbers.h"

namespace pemsim {
namespace {

int64_t ElementBytes(const Instruction& instruction) {
  const int64_t bits = BitsOf(instruction.dst_type);
  if (bits < 8 || bits > 32) ThrowUnsupportedTypes(instruction);
  return bits / 8;
}

Route MatrixRoute(const Instruction& instruction) {
  const auto operands = instruction.As<TransposeOperands>();
  const int64_t bytes = ElementBytes(instruction) *
                        AtMost(instruction, "the rows", operands.rows, UINT16_MAX) *
                        AtMost(instruction, "the columns", operands.columns, UINT16_MAX);
  const Repetition matrices{AtMost(instruction, "nSize", operands.matrices, UINT16_MAX), Bytes(bytes)};
  return {AccessAt(Space::kUb, Direction::kRead, operands.src, bytes, matrices),
          AccessAt(Space::kUb, Direction::kWrite, operands.dst, bytes, matrices)};
}

void MoveMatrices(const Instruction& instruction, const Route& route, const Machine& machine) {
  const auto operands = instruction.As<TransposeOperands>();
  const int64_t size = ElementBytes(instruction);
  for (int64_t at = 0; at < route.from.Total().count(); at += route.from.length.count()) {
    const std::vector<std::byte> matrix(machine.At(route.from) + at,
                                        machine.At(route.from) + at + route.from.length.count());
    for (uint64_t row = 0; row < operands.rows; ++row) {
      for (uint64_t column = 0; column < operands.columns; ++column) {
        std::copy_n(&matrix[(row * operands.columns + column) * size], size,
                    machine.At(route.to) + at + (column * operands.rows + row) * size);
      }
    }
  }
}

// Sixteen blocks, which move on together from one repeat to the next.
struct BlockList {
  std::array<int64_t, kFractalRows> offsets;
  Repetition repeats;

  // Exact if the blocks are evenly spaced, and otherwise everything from the lowest to the highest.
  Access Touched(Direction direction) const {
    const auto [low, high] = std::ranges::minmax(offsets);
    const int64_t step = offsets[1] - offsets[0];
    const bool even = step >= 0 && std::ranges::adjacent_find(offsets, [&](int64_t a, int64_t b) {
                                     return b - a != step;
                                   }) == offsets.end();
    return even ? AccessAt(Space::kUb, direction, low, kBlockBytes, {kFractalRows, Bytes(step)}, repeats)
                : Approximate(AccessAt(Space::kUb, direction, low, high - low + kBlockBytes, {}, repeats));
  }
  std::byte* At(const Machine& machine, int64_t repeat, int64_t block) const {
    return machine.At(Space::kUb, Address(offsets[block]) + repeats.pitch * repeat);
  }
};

// Position 0 is the destination. A single repeat is itself moved on by the stride.
BlockList ListAt(const Instruction& instruction, int position) {
  const auto operands = instruction.As<BlockListOperands>();
  BlockList list{.repeats = {AtMost(instruction, "repeatTimes", operands.repeats, UINT8_MAX),
                             Bytes(kBlockBytes) *
                                 static_cast<int64_t>(operands.repeat_strides >> (16 * position) & 0xFFFF)}};
  for (int i = 0; i < kFractalRows; ++i) {
    const auto block =
        static_cast<int64_t>(instruction.operands[4 * position + i / 4] >> (i % 4 * 16) & 0xFFFF);
    list.offsets[i] = block * kBlockBytes + (list.repeats.count == 1 ? list.repeats.pitch.count() : 0);
  }
  return list;
}

template <class T>
void TransposeLists(const Instruction& instruction, const Machine& machine) {
  const BlockList to = ListAt(instruction, 0);
  const BlockList from = ListAt(instruction, 1);
  const uint64_t halves = sizeof(T) == 1 ? instruction.As<BlockListOperands>().high_halves : 0;
  constexpr size_t kWidth = std::min<size_t>(kFractalRows, kBlockBytes / sizeof(T));
  for (int64_t repeat = 0; repeat < to.repeats.count; ++repeat) {
    std::array<T, kFractalRows * kWidth> columns;
    for (int64_t row = 0; row < kFractalRows; ++row) {
      const auto values =
          Load<std::array<T, kWidth>>(from.At(machine, repeat, row) + (halves >> 1 & 1) * kWidth);
      for (size_t i = 0; i < kWidth; ++i) columns[i * kFractalRows + row] = values[i];
    }
    for (int64_t block = 0; block < kFractalRows; ++block)
      std::memcpy(to.At(machine, repeat, block) + (halves & 1) * kWidth, &columns[block * kWidth],
                  kWidth * sizeof(T));
  }
}

}  // namespace

Semantics TransposeMatrices() { return Transfer<MatrixRoute, MoveMatrices>(); }

Semantics TransposeBlockLists() {
  return {[](const Instruction& instruction, Footprint& footprint) {
            ElementBytes(instruction);
            AddRoute(instruction, footprint,
                     {ListAt(instruction, 1).Touched(Direction::kRead),
                      ListAt(instruction, 0).Touched(Direction::kWrite)});
          },
          [](const Instruction& instruction, const Machine& machine) {
            const int64_t size = ElementBytes(instruction);
            (size == 1   ? TransposeLists<uint8_t>
             : size == 2 ? TransposeLists<uint16_t>
                         : TransposeLists<uint32_t>)(instruction, machine);
          }};
}

}  // namespace pemsim
