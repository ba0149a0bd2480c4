// The vector calls against scalar references, with seeded random masks, strides and edge values.
#include <algorithm>
#include <cmath>

#include "tests/toolkit/vector_cases.h"

namespace pemsim {
namespace {

template <class W>
W Extreme(W a, W b, bool largest) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  if (a == b) return std::signbit(a) == largest ? b : a;
  return (a > b) == largest ? a : b;
}

template <class T, class W = Wide<T>>
W Reference(Call call, W old, W x, W y, W scalar, bool bit) {
  switch (call) {
    case Call::kAdd:
      return x + y;
    case Call::kSub:
      return x - y;
    case Call::kMul:
      return x * y;
    case Call::kMax:
      return Extreme(x, y, true);
    case Call::kMin:
      return Extreme(x, y, false);
    case Call::kAdds:
      return x + scalar;
    case Call::kMuls:
      return x * scalar;
    case Call::kMaxs:
      return Extreme(x, scalar, true);
    case Call::kMins:
      return Extreme(x, scalar, false);
    case Call::kDuplicate:
      return scalar;
    case Call::kRelu:
      return Extreme(x, W{0}, true);
    case Call::kDiv:
      return x / y;
    case Call::kLeakyRelu:
      return x >= 0 ? x : x * scalar;
    case Call::kAxpy:
      return old + Product<T>(x, scalar);
    case Call::kAbs:
      return std::abs(x);
    case Call::kExp:
      return static_cast<W>(std::exp(static_cast<double>(x)));
    case Call::kLn:
      return static_cast<W>(std::log(static_cast<double>(x)));
    case Call::kReciprocal:
      return 1 / x;
    case Call::kRsqrt:
      return static_cast<W>(1 / std::sqrt(x));
    case Call::kSqrt:
      return static_cast<W>(std::sqrt(x));
    case Call::kSelectScalar:
      return bit ? x : scalar;
    default:
      return bit ? x : y;
  }
}

template <class T>
void CheckLanewise(const std::string& type, Call last) {
  constexpr uint32_t kLanes = 256 / sizeof(T);
  std::mt19937 random(1);
  Rig rig;
  for (size_t trial = 0; trial < (Index(last) + 1) * kForms.size() * 2; ++trial) {
    cases::Vector c = RandomCase(random, kForms[trial % kForms.size()], kLanes);
    c.call = static_cast<Call>(trial / kForms.size() / 2);
    ByteImage expected = RandomImage<T>(random);
    const ByteImage actual = RunOnImage(rig, "vector/lanewise<" + type + ">", expected, c);
    for (const Lane lane : ActiveLanes(c, kLanes)) {
      const auto value = [&](int operand) {
        return static_cast<Wide<T>>(Read<T>(expected, OffsetOf<T>(c, operand, lane, kLanes)));
      };
      const uint32_t bit = (c.call == Call::kSelectFirstBits ? 0 : lane.repeat * kLanes) + lane.index;
      const auto result =
          Reference<T, Wide<T>>(c.call, value(0), value(1), value(2), static_cast<T>(c.scalar),
                                (expected[cases::kExtra + bit / 8] >> bit % 8 & 1) != 0);
      const bool approximate = c.call == Call::kExp || c.call == Call::kLn;
      const bool estimated = c.call == Call::kReciprocal || c.call == Call::kRsqrt;
      Expect(expected, actual, OffsetOf<T>(c, 0, lane, kLanes), static_cast<T>(result),
             estimated        ? 5e-3
             : !approximate   ? 0
             : sizeof(T) == 2 ? 1e-3
                              : 4e-7);
    }
    REQUIRE_MESSAGE(Difference(expected, actual) == -1,
                    type << " call " << Index(c.call) << " form " << Index(c.form));
  }
}

TEST_CASE("lane-by-lane calls in every form") {
  CheckLanewise<Half>("half", Call::kSelectFirstBits);
  CheckLanewise<float>("float", Call::kSelectFirstBits);
  CheckLanewise<int16_t>("short", Call::kDuplicate);
  CheckLanewise<int32_t>("int", Call::kRelu);
}

// The rounding functions have tests of their own.
template <class To, class From>
To Converted(From value, Rounding rounding, float scale) {
  if constexpr (std::is_same_v<To, Half> && std::is_same_v<From, int32_t>) {
    return static_cast<Half>(static_cast<float>(value) * scale);
  } else if constexpr (std::is_integral_v<To>) {
    const auto whole = RoundToWhole<long double>(static_cast<Wide<From>>(value), rounding);
    return std::isnan(whole) ? 0
                             : static_cast<To>(std::clamp<long double>(whole, std::numeric_limits<To>::min(),
                                                                       std::numeric_limits<To>::max()));
  } else if constexpr (std::is_same_v<To, From>) {
    return value == 0 ? 0 : RoundToWhole(value, rounding);
  } else {
    return RoundToFloat<To>(static_cast<Wide<From>>(value), rounding);
  }
}

// `modes` are digits: the values of RoundMode.
template <class To, class From>
void CheckCast(const std::string& types, std::string_view modes) {
  constexpr uint32_t kLanes = 256 / std::max(sizeof(To), sizeof(From));
  std::mt19937 random(2);
  Rig rig;
  for (size_t trial = 0; trial < modes.size() * kForms.size(); ++trial) {
    cases::Vector c = RandomCase(random, kForms[trial % kForms.size()], kLanes);
    c.mode = modes[trial / kForms.size()] - '0';
    ByteImage expected = RandomImage<From>(random);
    const ByteImage actual = RunOnImage(rig, "vector/cast<" + types + ">", expected, c);
    for (const Lane lane : ActiveLanes(c, kLanes)) {
      const From value = Read<From>(expected, OffsetOf<From>(c, 1, lane, kLanes));
      Expect(expected, actual, OffsetOf<To>(c, 0, lane, kLanes),
             Converted<To>(value, static_cast<Rounding>(c.mode), c.scalar));
    }
    REQUIRE_MESSAGE(Difference(expected, actual) == -1,
                    types << " mode " << int{c.mode} << " form " << Index(c.form));
  }
}

TEST_CASE("Cast in every documented type and rounding mode") {
  CheckCast<float, Half>("float, half", "0");
  CheckCast<Half, float>("half, float", "0123456");
  CheckCast<float, Bfloat16>("float, bfloat16_t", "0");
  CheckCast<Bfloat16, float>("bfloat16_t, float", "12345");
  CheckCast<Half, int8_t>("half, signed char", "0");
  CheckCast<Half, uint8_t>("half, unsigned char", "0");
  CheckCast<Half, int16_t>("half, short", "012345");
  CheckCast<Half, int32_t>("half, int", "0");
  CheckCast<int8_t, Half>("signed char, half", "012345");
  CheckCast<uint8_t, Half>("unsigned char, half", "012345");
  CheckCast<int16_t, Half>("short, half", "12345");
  CheckCast<int32_t, Half>("int, half", "12345");
  CheckCast<int32_t, Bfloat16>("int, bfloat16_t", "12345");
  CheckCast<float, int16_t>("float, short", "0");
  CheckCast<float, int32_t>("float, int", "012345");
  CheckCast<float, int64_t>("float, long", "12345");
  CheckCast<int16_t, float>("short, float", "12345");
  CheckCast<int32_t, float>("int, float", "12345");
  CheckCast<int64_t, float>("long, float", "12345");
  CheckCast<float, float>("float, float", "12345");
  CheckCast<int16_t, int32_t>("short, int", "0");
  CheckCast<int64_t, int32_t>("long, int", "0");
  CheckCast<int32_t, int64_t>("int, long", "0");
}

TEST_CASE("Cast packs 4-bit integers low half first, and saturates them") {
  Rig rig;
  ByteImage image(cases::kImageBytes);
  Write(image, cases::kSrc0, std::array<Half, 4>{6, 7.4F, -100, -1});
  image = RunOnImage(rig, "vector/cast<AscendC::int4b_t, half>", image, cases::Vector{.count = 4});
  CHECK(Read<uint32_t>(image, cases::kDst) == 0xF876);
  Write(image, cases::kSrc0, uint16_t{0xF876});
  image = RunOnImage(rig, "vector/cast<half, AscendC::int4b_t>", image, cases::Vector{.count = 4});
  CHECK((Read<std::array<Half, 4>>(image, cases::kDst) == std::array<Half, 4>{6, 7, -8, -1}));
}

template <class T>
void CheckCompare(const std::string& type) {
  constexpr uint32_t kLanes = 256 / sizeof(T);
  std::mt19937 random(3);
  Rig rig;
  for (uint8_t mode = 0; mode < 6; ++mode) {
    const cases::Vector c{.mode = mode, .count = 20 * kLanes, .scalar = 0};
    ByteImage expected = RandomImage<T>(random);
    const ByteImage actual = RunOnImage(rig, "vector/compare<" + type + ">", expected, c);
    const auto put = [&](size_t base, uint32_t bit, double a, double b) {
      const bool holds = std::array{(a < b), (a > b), a == b, a <= b, a >= b, a < b || a > b}[mode];
      expected[base + bit / 8] = (expected[base + bit / 8] & ~(1 << bit % 8)) | (holds ? 1 << bit % 8 : 0);
    };
    Write(expected, cases::kExtra, std::array<uint64_t, 2>{});
    for (uint32_t i = 0; i < c.count; ++i) {
      const double x = ToDouble(Read<T>(expected, cases::kSrc0 + i * sizeof(T)));
      const double y = ToDouble(Read<T>(expected, cases::kSrc1 + i * sizeof(T)));
      put(cases::kDst, i, x, y);
      put(cases::kDst + cases::kRegion / 2, i, x, c.scalar);
      if (i < kLanes) put(cases::kExtra, i, x, y);
    }
    REQUIRE_MESSAGE(Difference(expected, actual) == -1, type << " mode " << int{mode});
  }
}

TEST_CASE("comparisons in every mode") {
  CheckCompare<Half>("half");
  CheckCompare<float>("float");
}

// Sums of -1, 0 and 1 are exact in any order. The two extremes each appear twice.
template <class T>
void CheckReduce(const std::string& type) {
  constexpr uint32_t kLanes = 256 / sizeof(T);
  constexpr uint32_t kCapacity = 2 * cases::kRegion / sizeof(T);
  std::mt19937 random(4);
  Rig rig;
  for (int trial = 0; trial < 120; ++trial) {
    cases::Reduce c{static_cast<cases::Reduction>(trial % 3), trial % 6 >= 3, trial % 12 >= 6};
    c.count = 1 + random() % (c.by_repeats || trial % 5 == 0 ? kLanes : kCapacity);
    c.repeat_stride = 8 + random() % 2;
    c.repeats = c.by_repeats ? 1 + random() % 110 : 1;
    std::vector<uint32_t> indices;
    indices.reserve(c.repeats * c.count);
    for (uint32_t i = 0; i < c.repeats * c.count; ++i)
      indices.push_back(i / c.count * c.repeat_stride * 32 / sizeof(T) + i % c.count);
    std::vector<float> values(kCapacity, 99);
    for (const uint32_t index : indices) values[index] = static_cast<float>(random() % 3) - 1;
    for (const float extreme : {5.F, 5.F, -5.F, -5.F}) values[indices[random() % indices.size()]] = extreme;
    ByteImage image(cases::kImageBytes);
    for (size_t i = 0; i < values.size(); ++i)
      Write(image, cases::kSrc1 + i * sizeof(T), static_cast<T>(values[i]));
    image = RunOnImage(rig, "vector/reduce<" + type + ">", image, c);

    float sum = 0;
    uint32_t best = indices[0];
    for (const uint32_t index : indices) {
      sum += values[index];
      if (c.reduction == cases::Reduction::kMax ? values[index] > values[best] : values[index] < values[best])
        best = index;
    }
    CAPTURE(trial);
    const bool sums = c.reduction == cases::Reduction::kSum;
    REQUIRE(ToDouble(Read<T>(image, 0)) == (sums ? sum : values[best]));
    REQUIRE(Read<BitsType<T>>(image, sizeof(T)) == (c.with_index && !sums ? best : 0));
  }
}

TEST_CASE("reductions, with the first index of the extreme") {
  CheckReduce<Half>("half");
  CheckReduce<float>("float");
}

TEST_CASE("operators on whole tensors") {
  Rig rig;
  ByteImage image(cases::kImageBytes);
  Write(image, cases::kSrc0 + 504, std::array<float, 3>{2, 9, 1});
  Write(image, cases::kSrc1 + 504, std::array<float, 3>{3, 4, 5});
  CHECK((Read<std::array<float, 3>>(RunOnImage(rig, "vector/operators", image), 504) ==
         std::array<float, 3>{15, 9, 0}));
}

}  // namespace
}  // namespace pemsim
