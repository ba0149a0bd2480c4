// Copies, matrix products, queues and printf.
#include <algorithm>
#include <numeric>

#include "tests/toolkit/reference.h"

namespace pemsim {
namespace {

// `expect` edits the image and the other buffer as the copy should.
template <class Expect>
void CheckCopy(const std::string& kernel, uint32_t length_unit, Expect expect) {
  std::mt19937 random(1);
  Rig rig;
  for (int trial = 0; trial < 50; ++trial) {
    const auto below = [&](uint32_t limit) { return static_cast<uint8_t>(random() % limit); };
    const cases::Copy c{below(12), below(40) * length_unit, below(9), below(9), below(4), below(4)};
    ByteImage image = RandomBytes(random, cases::kImageBytes);
    ByteImage other = RandomBytes(random, cases::kImageBytes);
    const Address other_address = rig.Upload(other);
    const ByteImage actual = RunOnImage(rig, "copies/" + kernel, image, other_address, c);
    for (uint32_t burst = 0; burst < c.bursts && c.length > 0; ++burst) expect(c, burst, image, other);
    REQUIRE_MESSAGE(Difference(image, actual) == -1, kernel << " trial " << trial);
    REQUIRE_MESSAGE(Difference(other, rig.Download<uint8_t>(other_address, other.size())) == -1,
                    kernel << " trial " << trial);
  }
}

TEST_CASE("DataCopy in bursts of blocks") {
  const auto copy = [](const cases::Copy& c, uint32_t burst, uint8_t* to, const uint8_t* from) {
    std::copy_n(from + burst * (c.length + c.src_gap) * 32, c.length * 32,
                to + burst * (c.length + c.dst_gap) * 32);
  };
  CheckCopy("blocks_in", 1, [&](auto c, auto burst, auto& image, auto& other) {
    copy(c, burst, image.data(), other.data());
  });
  CheckCopy("blocks_out", 1, [&](auto c, auto burst, auto& image, auto& other) {
    copy(c, burst, other.data(), image.data());
  });
  CheckCopy("blocks_within", 1, [&](auto c, auto burst, auto& image, auto& /*other*/) {
    copy(c, burst, image.data(), &image[cases::kImageBytes / 2]);
  });
}

TEST_CASE("DataCopyPad pads on the way in and drops the padding on the way out") {
  CheckCopy("padded_in", 2,
            [](const cases::Copy& c, uint32_t burst, ByteImage& image, const ByteImage& other) {
              const int64_t padded = RoundUp(c.length + 2 * (c.left + c.right), 32);
              const int64_t to = burst * (padded + c.dst_gap * 32);
              const int64_t from = burst * (c.length + c.src_gap);
              for (int64_t i = 0; i < padded; i += 2)
                Write<uint16_t>(image, to + i, c.left + c.right == 0 ? Read<uint16_t>(other, from) : 0xABCD);
              std::copy_n(&other[from], c.length, &image[to + 2 * c.left]);
            });
  CheckCopy("padded_out", 2,
            [](const cases::Copy& c, uint32_t burst, const ByteImage& image, ByteImage& other) {
              std::copy_n(&image[burst * (RoundUp(c.length, 32) + c.src_gap * 32)], c.length,
                          &other[burst * (c.length + c.dst_gap)]);
            });
}

template <class T>
std::vector<T> Counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

TEST_CASE("ND to NZ and back, slices, and L1") {
  Rig rig;
  const Address in = rig.Upload(Counting<uint16_t>(1280));
  const Address nz = rig.Allocate(3072);
  const Address out = rig.Allocate(2560);
  rig.Run("copies/nz_round_trip", 1, in, nz, out);
  // Matrix 1, row 3, column 18.
  CHECK(rig.Download<uint16_t>(nz, 1536)[768 + 20 * 16 + 3 * 16 + 2] == 640 + 3 * 32 + 18);
  CHECK((rig.Download<uint16_t>(out, 1280) == Counting<uint16_t>(1280)));

  rig.Run("copies/slice", 1, rig.Upload(Counting<int32_t>(120)), out);
  const std::vector<int32_t> picked = rig.Download<int32_t>(out, 32);
  for (int i = 0; i < 32; ++i) CHECK(picked[i] == i / 16 * 80 + 4 + i % 16 / 8 * 11 + i % 8);

  CHECK(rig.Run("copies/through_l1", 1, in, out, 2560U).launch().type == "cube");
  CHECK((rig.Download<uint16_t>(out, 1280) == Counting<uint16_t>(1280)));
}

// Small integers, so that every sum is exact. The padding lets a load of whole fractals stay in bounds.
template <class T>
std::vector<T> SmallIntegers(std::mt19937& random, size_t count) {
  std::vector<T> values(count + 512);
  for (T& value : values) value = static_cast<T>(static_cast<float>(random() % 7) - 3);
  return values;
}

template <class T, class Out>
void CheckProduct(const std::string& types) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 24; ++trial) {
    const auto side = [&] { return static_cast<uint16_t>(1 + random() % 100); };
    cases::Product p{trial % 6 == 5 ? uint16_t{1} : side(), side(), side(), trial % 2 == 0, trial % 3 == 0};
    if (!p.b_is_transposed && sizeof(T) == 1) p.n = RoundUp(p.n, 32);
    const std::vector<T> a = SmallIntegers<T>(random, p.m * p.k);
    const std::vector<T> b = SmallIntegers<T>(random, p.k * p.n);
    Rig rig;
    rig.builds_report = false;
    const Address c = rig.Allocate(sizeof(Out) * p.m * p.n);
    rig.Run("cube/product<" + types + ">", 1, rig.Upload(a), rig.Upload(b), c, p);
    const std::vector<Out> actual = rig.Download<Out>(c, p.m * p.n);
    int wrong = 0;
    for (int i = 0; i < p.m * p.n; ++i) {
      float sum = 0;
      for (int k = 0; k < p.k; ++k) {
        sum += 2 * static_cast<float>(a[i / p.n * p.k + k]) *
               static_cast<float>(b[p.b_is_transposed ? i % p.n * p.k + k : k * p.n + i % p.n]);
      }
      wrong += static_cast<float>(actual[i]) ==
                       static_cast<float>(static_cast<Out>(p.relu ? std::max(sum, 0.0F) : sum))
                   ? 0
                   : 1;
    }
    REQUIRE_MESSAGE(wrong == 0, types << " trial " << trial);
  }
}

TEST_CASE("ragged matrix products in each type, with and without transposing") {
  CheckProduct<Half, float>("half, float, float");
  CheckProduct<Half, Half>("half, float, half");
  CheckProduct<Bfloat16, Bfloat16>("bfloat16_t, float, bfloat16_t");
  CheckProduct<float, float>("float, float, float");
  CheckProduct<int8_t, int32_t>("signed char, int, int");
}

TEST_CASE("the kernel's type is declared or inferred, at any optimisation level") {
  Rig rig;
  const Address out = rig.Allocate(512);
  CHECK(rig.Run("cube/declared_one_to_one", 1).launch().type == "mix 1:1");
  for (const std::string file : {"model", "model_O0"}) {
    CHECK(rig.Run(file + "/inferred_cube", 1, out).launch().type == "cube");
    CHECK(rig.Run(file + "/staged", 1, out, out, 0U, 1U, 1U).launch().type == "vector");
  }
  const Ran mixed = rig.Run("cube/mixed", 3, out);
  CHECK(mixed.launch().type == "mix 1:2");
  CHECK(mixed.launch().cores.size() == 9);
  for (int i = 0; i < 48; ++i) CHECK(rig.Download<int32_t>(out, 48)[i] == i / 8);
}

TEST_CASE("a bound queue, event ids, and resetting the pipe") {
  Rig rig;
  const Address out = rig.Allocate(2560);
  rig.Run("sync/bound_queue", 1, rig.Upload(Counting<uint16_t>(1280)), out, 10U);
  CHECK((rig.Download<uint16_t>(out, 1280) == Counting<uint16_t>(1280)));
}

TEST_CASE("printf, tiling data and scalar maths") {
  Rig rig;
  const Ran ran = rig.Run("sync/prints", 2, rig.Upload(std::vector<uint64_t>{4000000000, 1ULL << 40}), 2.5F);
  CHECK_CONTAINS(ran.printed,
                 "[AIV Block 0/2] 12.18249 0.91629 9.882\n"
                 "[AIV Block 1/2] 1 of 2: 4000000000 1099511627776 ffffffff  2.50 2.500000 text c 100%\n");
}

}  // namespace
}  // namespace pemsim
