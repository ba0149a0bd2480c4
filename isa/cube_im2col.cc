// LOAD_3D: a window of the matrix whose rows are a filter's positions on a feature map.
//
// The feature map is planes of height x width pixels, each pixel one 32-byte block of channels. Channels that
// do not fill a block lie packed in a last plane. A row of the matrix runs over planes, then the filter's
// taps.
#include <algorithm>

#include "isa/cube.h"
#include "isa/numbers.h"

namespace pemsim {
namespace {

using Block = std::array<std::byte, kBlockBytes>;

// The filter's walk along the height or the width.
struct Axis {
  int64_t size;
  int64_t pad_before;
  int64_t pad_after;
  int64_t stride;
  int64_t taps;
  int64_t dilation;

  int64_t Positions() const {
    const int64_t room = size + pad_before + pad_after - dilation * (taps - 1);
    return room <= 0 ? 0 : (room - 1) / stride + 1;
  }
  int64_t Pixel(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - pad_before;
  }
};

// The rows, or the blocks of a row, that are loaded: `repeats` runs of `length`.
struct Runs {
  int64_t start;
  int64_t length;
  int64_t repeats = 1;
  int64_t pitch = 0;

  int64_t Count() const { return length * repeats; }
  int64_t At(int64_t index) const { return start + index / length * pitch + index % length; }
  int64_t Last() const { return At(Count() - 1); }
};

struct Im2col {
  Axis x;
  Axis y;
  int64_t planes;      // Whole ones.
  int64_t tail_bytes;  // Of a pixel in the last plane.
  Runs rows;
  Runs blocks;
  int64_t element;  // Bytes.
  int64_t rows_asked;
  bool transposes;
  Address map;
  uint64_t boundary;

  int64_t Taps() const { return x.taps * y.taps; }
  int64_t PlaneBytes() const { return x.size * y.size * kBlockBytes; }
  int64_t Rows() const { return x.Positions() * y.Positions(); }
  // The result's size in fractals, down and across.
  int64_t Down() const {
    return DivideUp(transposes ? blocks.Count() * kBlockBytes / element : rows.Count(), kFractalRows);
  }
  int64_t Across(Space to) const {
    if (!transposes) return blocks.Count();
    return DivideUp((to == Space::kL0B && rows.repeats == 1 ? rows_asked : rows.Count()) * element,
                    kBlockBytes);
  }
};

Im2col Describe(const Instruction& instruction, Space to) {
  const auto operands = instruction.As<Load3dOperands>();
  const auto field = [&](std::string_view name, uint64_t value) {
    return AtMost(instruction, name, value, UINT16_MAX);
  };
  const auto byte = [](uint64_t packed, int index) {
    return static_cast<int64_t>(packed >> (8 * index) & 0xFF);
  };
  const auto axis = [&](int index, uint64_t wide) {
    const uint64_t map = instruction.control[Control::kFeatureMap];
    return Axis{static_cast<int64_t>(map >> (16 * index) & 0x7FFF),
                byte(map, 4 + 2 * index),
                byte(map, 5 + 2 * index),
                std::max<int64_t>(byte(operands.filter, index), 1),
                byte(operands.filter, 2 + index) + ((operands.flags & wide) != 0 ? 256 : 0),
                std::max<int64_t>(byte(operands.filter, 4 + index), 1)};
  };
  const int64_t bits = BitsOf(instruction.dst_type);
  const int64_t per_block = kBlockBytes * 8 / bits;
  const int64_t channels = field("channelSize", operands.channels);
  const int64_t rows = field("mExtension", operands.rows);
  Im2col shape{axis(0, kLoadWideFilter),
               axis(1, kLoadTallFilter),
               channels / per_block,
               channels % per_block * bits / 8,
               {field("mStartPt", operands.first_row), RoundUp(rows, kFractalRows)},
               {field("kStartPt", operands.first_column) / per_block,
                DivideUp(field("kExtension", operands.columns), per_block)},
               DivideUp(bits, 8),
               rows,
               to == Space::kL0B || (operands.flags & kLoadTransposes) != 0,
               Address(operands.src),
               instruction.control[Control::kLoadBoundary]};
  if (bits > 32 || (shape.transposes && bits < 16)) ThrowUnsupportedTypes(instruction);
  const uint64_t repeat = instruction.control[Control::kLoadRepeat];
  const bool along_row = byte(repeat, 3) != 0;
  Runs& repeated = along_row ? shape.blocks : shape.rows;
  repeated.repeats = byte(repeat, 2);
  repeated.pitch = static_cast<int64_t>(repeat & 0xFFFF) * (along_row ? 1 : kFractalRows);
  return shape;
}

// The lines of pixels that the window can reach, in the planes that it can reach.
Access Source(const Im2col& shape) {
  const uint64_t address = shape.map.value();
  const int64_t first_plane = shape.blocks.start / shape.Taps();
  const int64_t last_plane = shape.blocks.Last() / shape.Taps();
  if (shape.tail_bytes != 0 || first_plane >= shape.planes) {
    return AccessAt(Space::kL1, Direction::kRead, address,
                    shape.x.size * shape.y.size * (shape.planes * kBlockBytes + shape.tail_bytes));
  }
  const auto pixel = [&](int64_t row, bool last) {
    const int64_t line =
        shape.y.Pixel(std::min(row, shape.Rows() - 1) / shape.x.Positions(), last ? shape.y.taps - 1 : 0);
    if (shape.y.size > 1 || shape.y.Positions() > 1)
      return std::clamp<int64_t>(line, 0, shape.y.size - 1) * shape.x.size + (last ? shape.x.size - 1 : 0);
    return std::clamp<int64_t>(shape.x.Pixel(std::min(row, shape.Rows() - 1), last ? shape.x.taps - 1 : 0), 0,
                               shape.x.size - 1);
  };
  const int64_t first = pixel(shape.rows.start, false);
  return AccessAt(Space::kL1, Direction::kRead,
                  address + first_plane * shape.PlaneBytes() + first * kBlockBytes,
                  (pixel(shape.rows.Last(), true) - first + 1) * kBlockBytes,
                  {std::min(last_plane, shape.planes - 1) - first_plane + 1, Bytes(shape.PlaneBytes())});
}

Block Fetch(const Im2col& shape, const Machine& machine, int64_t row, int64_t block, const Block& padding) {
  const auto in_map = [&](int64_t offset) {
    const uint64_t address = shape.map.value() + offset;
    return machine.At(Space::kL1, Address(shape.boundary == 0 ? address : address % shape.boundary));
  };
  // Negative in the padding.
  const auto pixel = [&](int64_t tap) -> int64_t {
    const int64_t x = shape.x.Pixel(row % shape.x.Positions(), tap % shape.x.taps);
    const int64_t y = shape.y.Pixel(row / shape.x.Positions(), tap / shape.x.taps);
    return x < 0 || x >= shape.x.size || y < 0 || y >= shape.y.size ? -1 : y * shape.x.size + x;
  };
  if (row >= shape.Rows()) return padding;
  if (const int64_t plane = block / shape.Taps(); plane < shape.planes) {
    const int64_t at = pixel(block % shape.Taps());
    return at < 0 ? padding : Load<Block>(in_map(plane * shape.PlaneBytes() + at * kBlockBytes));
  }
  Block bytes{};
  for (int64_t i = 0; i < kBlockBytes && shape.tail_bytes != 0; ++i) {
    const int64_t column = (block - shape.planes * shape.Taps()) * kBlockBytes + i;
    if (column / shape.tail_bytes >= shape.Taps()) break;
    const int64_t at = pixel(column / shape.tail_bytes);
    bytes[i] =
        at < 0
            ? padding[i]
            : *in_map(shape.planes * shape.PlaneBytes() + at * shape.tail_bytes + column % shape.tail_bytes);
  }
  return bytes;
}

}  // namespace

Route Im2colRoute(const Instruction& instruction, Space /*from*/, Space to) {
  const auto operands = instruction.As<Load3dOperands>();
  const Im2col shape = Describe(instruction, to);
  if (shape.Taps() * shape.PlaneBytes() == 0 || shape.Rows() == 0 || shape.rows.Count() == 0 ||
      shape.blocks.Count() == 0) {
    return {};
  }
  Access from = Source(shape);
  if (shape.boundary % kBlockBytes != 0)
    ThrowUnsupported(instruction, "a boundary that is not a multiple of 32");
  if (shape.boundary != 0 && from.End() > Address(shape.boundary))
    from = Approximate(AccessAt(Space::kL1, Direction::kRead, 0,
                                AtMost(instruction, "boundaryValue", shape.boundary, UINT32_MAX)));
  return {from,
          AccessAt(to, Direction::kWrite, operands.dst, shape.Down() * shape.Across(to) * kFractalBytes)};
}

// L0A holds rows of fractals, and L0B columns of them.
void MoveIm2col(const Instruction& instruction, const Route& route, const Machine& machine) {
  const Im2col shape = Describe(instruction, route.to.space);
  const int64_t down = shape.Down();
  const int64_t across = shape.Across(route.to.space);
  const auto place = [&](int64_t row, int64_t byte) {
    const int64_t fractal = route.to.space == Space::kL0A ? row / kFractalRows * across + byte / kBlockBytes
                                                          : byte / kBlockBytes * down + row / kFractalRows;
    return machine.At(route.to) + fractal * kFractalBytes + row % kFractalRows * kBlockBytes +
           byte % kBlockBytes;
  };
  Block padding;
  for (int64_t i = 0; i < kBlockBytes; ++i)
    padding[i] =
        static_cast<std::byte>(instruction.control[Control::kLoadPadding] >> (i % shape.element * 8));
  const int64_t rows = shape.transposes ? across * kBlockBytes / shape.element : shape.rows.Count();
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t block = 0; block < shape.blocks.Count(); ++block) {
      const Block bytes = Fetch(shape, machine, shape.rows.At(row), shape.blocks.At(block), padding);
      if (!shape.transposes) {
        Store(place(row, block * kBlockBytes), bytes);
        continue;
      }
      // A block's elements all go to one fractal, a row each.
      std::byte* to = place(block * kBlockBytes / shape.element, row * shape.element);
      for (int64_t at = 0; at < kBlockBytes; at += shape.element, to += kBlockBytes) {
        std::memcpy(to, &bytes[at], 2);
        if (shape.element == 4) std::memcpy(to + 2, &bytes[at + 2], 2);
      }
    }
  }
}

// L1 is read eight pixels at a time. A stride that is a power of two takes in the pixels between, each row of
// the map that a fractal draws on starts a read of its own, and at worst each pixel does.
Bytes Im2colExcess(const Instruction& instruction) {
  constexpr int64_t kPixelsInRead = 8;
  constexpr int64_t kLeast = kFractalRows / kPixelsInRead;
  const Axis x = Describe(instruction, Space::kL0A).x;
  const int64_t map_rows = DivideUp(kFractalRows, std::max<int64_t>(x.Positions(), 1));
  const int64_t reads = kPixelsInRead % x.stride == 0
                            ? std::min(kLeast * x.stride + (map_rows > 1 ? map_rows : 0), kFractalRows)
                            : kFractalRows;
  return Bytes(kPixelsInRead * kBlockBytes) * (reads - kLeast);
}

}  // namespace pemsim
