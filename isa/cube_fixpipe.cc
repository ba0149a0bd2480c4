// Moving results out of L0C.
#include <algorithm>

#include "isa/cube.h"
#include "isa/numbers.h"

namespace pemsim {
namespace {

// One row of one 16-wide column in L0C.
constexpr int64_t kResultRowBytes = kFractalRows * sizeof(float);

bool IsRowMajor(const Instruction& instruction) {
  return (instruction.As<FixpipeOperands>().flags & kFixpipeRowMajor) != 0;
}

template <class Dst, class Src>
void Drain(const Instruction& instruction, const Route& route, const Machine& machine) {
  const auto operands = instruction.As<FixpipeOperands>();
  const bool relu = (operands.flags & kFixpipeRelu) != 0;
  const bool row_major = IsRowMajor(instruction);
  constexpr int64_t kDstRowBytes = kFractalRows * sizeof(Dst);
  const int64_t row_pitch = row_major ? route.to.inner.pitch.count() : kDstRowBytes;
  const int64_t column_pitch = row_major ? kDstRowBytes : route.to.inner.pitch.count();
  const int64_t width = row_major ? route.to.length.count() : route.to.inner.count * kDstRowBytes;
  for (int64_t matrix = 0; matrix < route.from.outer.count; ++matrix) {
    for (int64_t row = 0; row < static_cast<int64_t>(operands.m); ++row) {
      const std::byte* from =
          machine.At(route.from) + route.from.outer.pitch.count() * matrix + kResultRowBytes * row;
      std::byte* to = machine.At(route.to) + route.to.outer.pitch.count() * matrix + row_pitch * row;
      for (int64_t column = 0; column < route.from.inner.count; ++column) {
        const auto values =
            Load<std::array<Src, kFractalRows>>(from + route.from.inner.pitch.count() * column);
        std::array<Dst, kFractalRows> narrowed;
        for (size_t i = 0; i < values.size(); ++i)
          narrowed[i] = static_cast<Dst>(relu && values[i] < 0 ? 0 : values[i]);
        const int64_t left = width - column * kDstRowBytes;
        if (left >= kDstRowBytes) {
          Store(to + column_pitch * column, narrowed);
        } else {
          std::memcpy(to + column_pitch * column, narrowed.data(), left);
        }
      }
    }
  }
}

MoveData ChooseDrain(const Instruction& instruction) {
  const uint64_t quantization = instruction.As<FixpipeOperands>().quantization;
  const auto has = [&](DataType from, DataType to, Quantization mode) {
    return instruction.src_type == from && instruction.dst_type == to && quantization == Index(mode);
  };
  if (has(DataType::kF32, DataType::kF32, Quantization::kNone)) return Drain<float, float>;
  if (has(DataType::kF32, DataType::kF16, Quantization::kToHalf)) return Drain<Half, float>;
  if (has(DataType::kF32, DataType::kBf16, Quantization::kToBfloat16)) return Drain<Bfloat16, float>;
  if (has(DataType::kS32, DataType::kS32, Quantization::kNone)) return Drain<int32_t, int32_t>;
  if (quantization > Index(Quantization::kToBfloat16))
    ThrowUnsupported(instruction, "a quantising quantPre mode");
  ThrowUnsupported(instruction, std::string(Name(instruction.src_type)) + " to " +
                                    std::string(Name(instruction.dst_type)) + " with quantPre " +
                                    std::array{"NoQuant", "F322F16", "F322BF16"}[quantization]);
}

Route FixpipeRoute(const Instruction& instruction) {
  const auto operands = instruction.As<FixpipeOperands>();
  ChooseDrain(instruction);
  if (operands.unit_flag != 0) ThrowUnsupported(instruction, "unitFlag");
  if ((operands.flags & kFixpipeSplitsChannels) != 0) ThrowUnsupported(instruction, "isChannelSplit");
  const auto field = [&](std::string_view name, uint64_t value) {
    return AtMost(instruction, name, value, UINT16_MAX);
  };
  const Bytes element(BitsOf(instruction.dst_type) / 8);
  const int64_t n = AtMost(instruction, "nSize", operands.n, 4095);
  const int64_t m = field("mSize", operands.m);
  const int64_t columns = DivideUp(n, kFractalRows);
  const int64_t dst_stride = AtMost(instruction, "dstStride", operands.dst_stride, UINT32_MAX);
  const int64_t matrices = IsRowMajor(instruction) ? field("ndNum", operands.matrices) : 1;
  const Access from = AccessAt(
      Space::kL0C, Direction::kRead, operands.src, m * kResultRowBytes,
      {columns, Bytes(kResultRowBytes) * field("srcStride", operands.src_stride)},
      {matrices, Bytes(kResultRowBytes * kFractalRows) * field("srcNdStride", operands.src_matrix_stride)});
  if (IsRowMajor(instruction)) {
    return {from, AccessAt(Space::kGm, Direction::kWrite, operands.dst, n * element.count(),
                           {m, element * dst_stride},
                           {matrices, element * field("dstNdStride", operands.dst_matrix_stride)})};
  }
  return {from, AccessAt(Space::kGm, Direction::kWrite, operands.dst, m * kFractalRows * element.count(),
                         {columns, Bytes(kBlockBytes) * dst_stride})};
}

void MoveResults(const Instruction& instruction, const Route& route, const Machine& machine) {
  ChooseDrain(instruction)(instruction, route, machine);
}

}  // namespace

Semantics Fixpipe() { return Transfer<FixpipeRoute, MoveResults>(); }

}  // namespace pemsim
