// Bias, quantising, unfolding and unit flags against scalar references.
#include <algorithm>
#include <cmath>

#include "tests/toolkit/reference.h"

namespace pemsim {
namespace {

template <class Sum, class Bias, class Out>
void CheckDrain(const std::string& types, std::initializer_list<Quantization> modes) {
  std::mt19937 random(6);
  Rig rig;
  rig.builds_report = false;
  for (size_t trial = 0; trial < 12 * modes.size(); ++trial) {
    const auto mode = static_cast<uint8_t>(modes.begin()[trial / 12]);
    cases::Drain c{static_cast<uint16_t>(2 + 2 * (random() % 30)),
                   static_cast<uint16_t>(16 + 16 * (random() % 12)),
                   mode,
                   trial % 3 == 0,
                   sizeof(Out) == 4 && trial % 3 == 1,
                   trial % 2 == 0,
                   trial % 3 == 2};
    if (c.row_major) c.n -= random() % 16;
    ByteImage in(4096);
    const auto scale = [](size_t column) { return static_cast<float>(1 + column % 13) / 32; };
    const auto offset = [](size_t column) { return static_cast<int>(column % 41) - 20; };
    for (size_t column = 0; column < 256; ++column) {
      Write(in, column * sizeof(Bias), static_cast<Bias>(static_cast<int>(random() % 2000) - 1000));
      // The scale's lowest 13 bits are ignored.
      Write(in, 1024 + 8 * column,
            (std::bit_cast<uint32_t>(scale(column)) | 0x1FFF) |
                static_cast<uint64_t>(offset(column) & 511) << 37 | uint64_t{std::is_signed_v<Out>} << 46);
    }
    c.scale = Read<uint64_t>(in, 1024 + 8 * 7);
    const Address out = rig.Allocate(c.m * c.n * sizeof(Out));
    rig.Run("cube_paths/drain<" + types + ">", 1, rig.Upload(in), out, c);
    const std::vector<Out> actual = rig.Download<Out>(out, c.m * c.n);
    for (size_t i = 0; i < actual.size(); ++i) {
      const size_t row = i / c.n;
      const size_t column = i % c.n;
      const size_t channel = mode % 2 == 0 ? column : 7;
      double value =
          static_cast<double>(Read<Bias>(in, column * sizeof(Bias))) + (std::is_integral_v<Sum> ? 192 : 96);
      if (c.relu) value = std::max(value, 0.0);
      if (mode != 0) value *= scale(channel);
      if constexpr (sizeof(Out) == 1)
        value = std::clamp<double>(std::clamp(std::nearbyint(value), -256.0, 255.0) + offset(channel),
                                   std::numeric_limits<Out>::min(), std::numeric_limits<Out>::max());
      const size_t width = c.splits ? 8 : sizeof(Out) == 1 ? 32 : 16;
      const size_t first = column / width * width;
      const size_t at = c.row_major ? i : first * c.m + row * std::min(width, c.n - first) + column - first;
      if (actual[at] != static_cast<Out>(value))
        FAIL(types << " trial " << trial << " row " << row << " column " << column);
    }
  }
}

TEST_CASE("a bias reaches every row, and the fixpipe quantises it into each layout") {
  using enum Quantization;
  CheckDrain<float, Half, float>("float, half, float", {kNone});
  CheckDrain<float, float, int8_t>("float, float, signed char", {kFloatToByte, kFloatToByteByColumn});
  CheckDrain<int32_t, int32_t, Half>("int, int, half", {kIntegerToHalf, kIntegerToHalfByColumn});
  CheckDrain<int32_t, int32_t, uint8_t>("int, int, unsigned char", {kIntegerToByte, kIntegerToByteByColumn});
}

// The unfolded matrix, row by row. Padding is -1.
template <class T>
std::vector<std::vector<float>> Unfolded(const cases::Unfold& c, const std::vector<T>& map) {
  constexpr int kBlock = 32 / sizeof(T);
  std::vector<std::vector<float>> rows;
  for (int top = -c.pads[2]; top + (c.taps[1] - 1) * c.dilation[1] < c.height + c.pads[3];
       top += c.stride[1]) {
    for (int left = -c.pads[0]; left + (c.taps[0] - 1) * c.dilation[0] < c.width + c.pads[1];
         left += c.stride[0]) {
      std::vector<float>& row = rows.emplace_back();
      for (int first = 0; first < c.channels; first += kBlock) {
        const int depth = std::min(kBlock, c.channels - first);
        for (int i = 0; i < c.taps[0] * c.taps[1] * depth; ++i) {
          const int x = left + i / depth % c.taps[0] * c.dilation[0];
          const int y = top + i / depth / c.taps[0] * c.dilation[1];
          const bool inside = x >= 0 && x < c.width && y >= 0 && y < c.height;
          row.push_back(inside ? static_cast<float>(
                                     map[first * c.height * c.width + (y * c.width + x) * depth + i % depth])
                               : -1);
        }
      }
    }
  }
  return rows;
}

TEST_CASE_TEMPLATE("a 3D load unfolds any window, to either side", T, Half, float) {
  constexpr int kBlock = 32 / sizeof(T);
  std::mt19937 random(7);
  const auto from = [&](int low, int high) {
    return static_cast<uint8_t>(low + random() % (high - low + 1));
  };
  Rig rig;
  rig.builds_report = false;
  for (int trial = 0; trial < 36; ++trial) {
    cases::Unfold c{from(9, 11),
                    from(9, 11),
                    static_cast<uint16_t>(from(1, 2) * 16 + trial % 2 * 4),
                    {from(0, 2), from(0, 2), from(0, 2), from(0, 2)},
                    {from(1, 2), 1},
                    {from(2, 3), from(2, 3)},
                    {1, from(1, 2)}};
    if (trial % 4 == 0) std::swap(c.stride[0], c.stride[1]), std::swap(c.dilation[0], c.dilation[1]);
    if (sizeof(T) == 4 && c.channels > 32) c.channels = 28;
    std::vector<T> map(16384 / sizeof(T));
    for (T& value : map) value = static_cast<T>(static_cast<float>(random() % 2000));
    const auto matrix = Unfolded(c, map);
    c.route = trial % 3;
    c.rows = 16 * from(1, std::min<int>(3, matrix.size() / 16));
    c.first_row = from(0, static_cast<int>(matrix.size()) - c.rows);
    c.columns = 16 * from(1, 4);
    c.first_column = (matrix[0].size() - c.columns) / kBlock / from(1, 2) * kBlock;
    const int k = c.route == 0 ? c.columns : c.rows;
    std::vector<T> identity(k * k);
    for (int i = 0; i < k; ++i) {
      const int fractal = c.route == 2 ? i / 16 * (k / kBlock) + i / kBlock : i / kBlock * (k / 16) + i / 16;
      identity[(fractal * 16 + i % 16) * kBlock + i % kBlock] = 1;
    }
    const Address out = rig.Allocate(c.rows * c.columns * 4);
    rig.Run(sizeof(T) == 2 ? "cube_paths/unfold<half>" : "cube_paths/unfold<float>", 1, rig.Upload(map),
            rig.Upload(identity), out, c);
    std::vector<float> expected(c.rows * c.columns);
    for (int i = 0; i < std::ssize(expected); ++i)
      expected[c.route == 1 ? i % c.columns * c.rows + i / c.columns : i] =
          matrix[c.first_row + i / c.columns][c.first_column + i % c.columns];
    REQUIRE_MESSAGE((rig.Download<float>(out, expected.size()) == expected), "trial " << trial);
  }
}

TEST_CASE("a sparse product picks two of every four left elements by the indices") {
  std::mt19937 random(9);
  ByteImage in = RandomBytes(random, 6144);
  for (size_t i = 4096; i < in.size(); ++i)
    in[i] = random() % 3 | random() % 3 << 2 | random() % 3 << 4 | random() % 3 << 6;
  std::vector<int32_t> expected(16 * 32);
  for (size_t i = 0; i < expected.size(); ++i) {
    for (size_t held = 0; held < 64; ++held) {
      const size_t weight = held / 32 * 1024 + i % 32 * 32 + held % 32;
      const size_t k = held / 2 * 4 + held % 2 + (in[4096 + weight / 4] >> weight % 4 * 2 & 3);
      expected[i] += Read<int8_t>(in, k / 32 * 512 + i / 32 * 32 + k % 32) * Read<int8_t>(in, 2048 + weight);
    }
  }
  Rig rig;
  const Address out = rig.Allocate(2048);
  rig.Run("cube_paths/sparse", 1, rig.Upload(in), out);
  CHECK((rig.Download<int32_t>(out, expected.size()) == expected));
}

struct Squares {
  Ran ran;
  float last;
};

Squares Square(float value, uint8_t mmad_flag, uint8_t fixpipe_flag, bool hf32 = false) {
  Rig rig;
  const Address out = rig.Allocate(128 * 128 * 4);
  Ran ran = rig.Try("cube_paths/squares", 1, out, value, 4U, mmad_flag, fixpipe_flag, hf32);
  return {std::move(ran), rig.Download<float>(out, 128 * 128).back()};
}

TEST_CASE("unit flags order a product and its fixpipe, and let them overlap") {
  const Squares fenced = Square(3, 0, 0);
  const Squares flagged = Square(3, 3, 3);
  CHECK(fenced.last == 4 * 64 * 9);
  CHECK(flagged.last == fenced.last);
  CHECK(flagged.ran.cycles() < fenced.ran.cycles() * 8 / 10);
  const Squares never_handed = Square(3, 2, 3);
  CHECK(never_handed.ran.OnlyFinding().kind == FindingKind::kHang);
  CHECK_CONTAINS(never_handed.ran.OnlyFinding().locations.at(0).note, "an Mmad with unitFlag 3");
}

TEST_CASE("HF32 drops fraction bits and halves the cube's time") {
  const Squares exact = Square(1 + 0x1p-11F, 0, 0);
  const Squares rounded = Square(1 + 0x1p-11F, 0, 0, true);
  CHECK(exact.last > 256);
  CHECK(rounded.last == 256);
  CHECK((exact.ran.Time(Pipe::kCube).busy - rounded.ran.Time(Pipe::kCube).busy).count() == 4 * 8 * 8 * 8);
}

}  // namespace
}  // namespace pemsim
