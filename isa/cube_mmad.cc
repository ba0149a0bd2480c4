// MMAD. The tiles are unpacked to float, multiplied whole, and added to L0C.
#include <algorithm>
#include <vector>

#include "isa/array_math.h"
#include "isa/cube.h"
#include "isa/numbers.h"

namespace pemsim {
namespace {

constexpr uint64_t kMaxSide = 4095;
// Sums of this many int8 products stay below 2^24, so float holds them exactly.
constexpr int64_t kExactDepth = 1024;

struct Nibble {};

// A matrix in L0A or L0B, seen as rows that run along k.
struct Tile {
  Access access;
  int64_t rows;
  Bytes row_group_pitch;  // Between groups of 16 rows.
  Bytes block_pitch;      // Between successive 32-byte blocks of one row.
};

struct Product {
  int64_t k;
  Tile left;
  Tile right;
  Access result;
  Access bias;  // Empty if there is none.
};

bool IsSparse(const Instruction& instruction) {
  return (instruction.As<MmadOperands>().flags & kMmadSparse) != 0;
}

Product Describe(const Instruction& instruction) {
  const auto operands = instruction.As<MmadOperands>();
  const int64_t m = AtMost(instruction, "m", operands.m, kMaxSide);
  const int64_t n = AtMost(instruction, "n", operands.n, kMaxSide);
  const int64_t k = AtMost(instruction, "k", operands.k, kMaxSide);
  const int64_t m_fractals = DivideUp(m, kFractalRows);
  const int64_t n_fractals = DivideUp(n, kFractalRows);
  const int64_t k_fractals = DivideUp(k * BitsOf(instruction.src_type), kBlockBytes * 8);
  const bool aligns_k = (operands.flags & kMmadAlignsK) != 0 && instruction.src_type == DataType::kF32;
  const Bytes left_pitch = Bytes(kFractalBytes) * (aligns_k ? RoundUp(k_fractals, 2) : k_fractals);
  const auto read = [](Space space, uint64_t address, int64_t length, Repetition inner = {}) {
    return AccessAt(space, Direction::kRead, address, length, inner);
  };
  // With one row the left operand is a plain vector.
  const Tile left =
      m == 1
          ? Tile{read(Space::kL0A, operands.left, k_fractals * kBlockBytes), 1, Bytes(), Bytes(kBlockBytes)}
          : Tile{read(Space::kL0A, operands.left, k_fractals * kFractalBytes, {m_fractals, left_pitch}), m,
                 left_pitch, Bytes(kFractalBytes)};
  const Tile right{
      read(Space::kL0B, operands.right,
           (IsSparse(instruction) ? DivideUp(k_fractals, 2) : k_fractals) * n_fractals * kFractalBytes),
      n_fractals * kFractalRows, Bytes(kFractalBytes), Bytes(kFractalBytes) * n_fractals};
  return {
      k, left, right,
      AccessAt(Space::kL0C, Direction::kWrite, operands.dst, m_fractals * n_fractals * kResultFractalBytes),
      read(Space::kBias, operands.bias,
           (operands.flags & kMmadAddsBias) != 0 ? right.rows * int64_t{sizeof(float)} : 0)};
}

template <class T>
constexpr int64_t kPerBlock = std::is_same_v<T, Nibble> ? 2 * kBlockBytes : kBlockBytes / sizeof(T);

template <class T>
std::array<float, kPerBlock<T>> UnpackBlock(const std::byte* block) {
  std::array<float, kPerBlock<T>> values;
  for (size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_same_v<T, Nibble>) {
      values[i] = static_cast<float>((((std::to_integer<int>(block[i / 2]) >> (i % 2 * 4)) & 15) ^ 8) - 8);
    } else {
      values[i] = static_cast<float>(Load<T>(block + i * sizeof(T)));
    }
  }
  return values;
}

// Fills `rows` with `depth` elements of each row, starting at element `first`.
template <class T>
void Unpack(const Tile& tile, const Machine& machine, int64_t first, int64_t depth,
            std::vector<float>& rows) {
  // The last block of a row spills into the next, which then overwrites it.
  rows.resize(std::max<size_t>(rows.size(), tile.rows * depth + kPerBlock<T>));
  const std::byte* base = machine.At(tile.access) + first / kPerBlock<T> * tile.block_pitch.count();
  for (int64_t row = 0; row < tile.rows; ++row) {
    const std::byte* block =
        base + row / kFractalRows * tile.row_group_pitch.count() + row % kFractalRows * kBlockBytes;
    for (int64_t column = 0; column < depth; column += kPerBlock<T>, block += tile.block_pitch.count()) {
      Store(reinterpret_cast<std::byte*>(&rows[row * depth + column]), UnpackBlock<T>(block));
    }
  }
}

// As Unpack, for weights of which L0B holds two in every four. Their indices count from places 0 and 1.
void UnpackSparse(const Tile& tile, const Machine& machine, int64_t first, int64_t depth,
                  std::vector<float>& rows) {
  SparseIndices& indices = *machine.sparse_indices;
  indices.resize(std::max<size_t>(indices.size(), tile.access.End().value() / 4));
  rows.assign(tile.rows * depth, 0);
  for (int64_t row = 0; row < tile.rows; ++row) {
    for (int64_t held = first / 2; held < DivideUp(first + depth, 4) * 2; ++held) {
      const Address at = tile.access.base + tile.block_pitch * (held / kBlockBytes) +
                         Bytes(row * kBlockBytes + held % kBlockBytes);
      const int64_t place = held % 2 + (std::to_integer<int>(indices[at.value() / 4]) >> (held % 4 * 2) & 3);
      const int64_t column = held / 2 * 4 + place - first;
      if (column < depth)
        rows[row * depth + column] += static_cast<float>(Load<int8_t>(machine.At(Space::kL0B, at)));
    }
  }
}

// L0C holds columns of 16 elements, each with its rows padded to whole fractals.
template <class Sum>
void Accumulate(const float* product, int64_t m, int64_t n, bool clears, const std::byte* bias,
                std::byte* result) {
  using Row = std::array<Sum, kFractalRows>;
  for (int64_t column = 0; column < n; column += kFractalRows) {
    std::byte* to = result + column * RoundUp(m, kFractalRows) * sizeof(Sum);
    const Row initial = bias != nullptr ? Load<Row>(bias + column * sizeof(Sum)) : Row{};
    for (int64_t row = 0; row < m; ++row, to += sizeof(Row)) {
      Row sums = clears ? initial : Load<Row>(to);
      const float* terms = product + row * n + column;
      for (size_t i = 0; i < sums.size(); ++i) {
        if constexpr (std::is_integral_v<Sum>) {
          sums[i] = __builtin_elementwise_add_sat(sums[i], static_cast<Sum>(terms[i]));
        } else {
          sums[i] += terms[i];
        }
      }
      Store(to, sums);
    }
  }
}

// HF32 is float with 10 bits of fraction.
void RoundToHf32(std::span<float> values, bool ties_to_zero) {
  constexpr int kDropped = 13;
  for (float& value : values) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t bias = (1U << (kDropped - 1)) - (ties_to_zero ? 1 : (~bits >> kDropped) & 1);
    if (std::isfinite(value)) value = std::bit_cast<float>((bits + bias) >> kDropped << kDropped);
  }
}

struct Scratch {
  std::vector<float> left;
  std::vector<float> right;
  std::vector<float> product;
};

template <class T, class Sum>
void Multiply(const Instruction& instruction, const Machine& machine, Scratch& scratch) {
  const Product shape = Describe(instruction);
  const int64_t m = shape.left.rows;
  const int64_t n = shape.right.rows;
  scratch.product.resize(std::max<size_t>(scratch.product.size(), m * n));
  for (int64_t first = 0; first < shape.k; first += kExactDepth) {
    const int64_t depth = std::min(kExactDepth, shape.k - first);
    Unpack<T>(shape.left, machine, first, depth, scratch.left);
    (IsSparse(instruction) ? UnpackSparse : Unpack<T>)(shape.right, machine, first, depth, scratch.right);
    if (std::is_same_v<T, float> && instruction.control[Control::kHf32] != 0) {
      RoundToHf32(std::span(scratch.left).first(m * depth),
                  instruction.control[Control::kHf32TiesToZero] != 0);
      RoundToHf32(std::span(scratch.right).first(n * depth),
                  instruction.control[Control::kHf32TiesToZero] != 0);
    }
    MultiplyTransposed(scratch.product.data(), scratch.left.data(), scratch.right.data(), m, n, depth);
    const bool clears =
        first == 0 && (instruction.As<MmadOperands>().flags & (kMmadClears | kMmadAddsBias)) != 0;
    Accumulate<Sum>(scratch.product.data(), m, n, clears,
                    shape.bias.length > Bytes(0) ? machine.At(shape.bias) : nullptr,
                    machine.At(shape.result));
  }
}

auto ChooseMultiply(const Instruction& instruction) {
  const auto has = [&](DataType source, DataType sum) {
    return instruction.src_type == source && instruction.dst_type == sum;
  };
  if (has(DataType::kF16, DataType::kF32)) return Multiply<Half, float>;
  if (has(DataType::kBf16, DataType::kF32)) return Multiply<Bfloat16, float>;
  if (has(DataType::kF32, DataType::kF32)) return Multiply<float, float>;
  if (has(DataType::kS8, DataType::kS32)) return Multiply<int8_t, int32_t>;
  if (has(DataType::kS4, DataType::kS32)) return Multiply<Nibble, int32_t>;
  ThrowUnsupportedTypes(instruction);
}

void PlanMmad(const Instruction& instruction, Footprint& footprint) {
  const auto operands = instruction.As<MmadOperands>();
  ChooseMultiply(instruction);
  if (IsSparse(instruction) && instruction.src_type != DataType::kS8) ThrowUnsupportedTypes(instruction);
  CheckUnitFlag(instruction, operands.unit_flag);
  const Product shape = Describe(instruction);
  if (operands.m == 0 || operands.n == 0 || operands.k == 0) return;
  AddAligned(instruction, footprint, shape.left.access, kFractalBytes);
  AddAligned(instruction, footprint, shape.right.access, kFractalBytes);
  AddAligned(instruction, footprint, shape.bias, AlignmentOf(Space::kBias));
  AddAligned(instruction, footprint, shape.result, kResultFractalBytes);
}

}  // namespace

Semantics Mmad() {
  return {PlanMmad, [](const Instruction& instruction, const Machine& machine) {
            // Never freed: a launch may still run while the process is exiting.
            thread_local auto& scratch = *new Scratch;
            ChooseMultiply(instruction)(instruction, machine, scratch);
          }};
}

}  // namespace pemsim
