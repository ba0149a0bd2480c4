// Logic, fused arithmetic and reductions of groups against scalar references.
#include <algorithm>
#include <map>

#include "tests/toolkit/vector_cases.h"

namespace pemsim {
namespace {

using cases::Fused;

template <class T>
int64_t Bitwise(Fused call, int64_t x, int64_t y, int count) {
  const int64_t sign = std::is_signed_v<T> ? int64_t{1} << (8 * sizeof(T) - 1) : 0;
  switch (call) {
    case Fused::kAnd:
      return x & y;
    case Fused::kOr:
      return x | y;
    case Fused::kNot:
      return ~x;
    case Fused::kShiftLeft:
      return (static_cast<int64_t>(static_cast<uint64_t>(x) << count) & ~sign) | (x & sign);
    case Fused::kShiftRight:
      return x >> count;
    default:
      return (x >> count) + (count > 0 ? x >> (count - 1) & 1 : 0);
  }
}

template <class T, class W>
W Arithmetic(Fused call, W old, W x, W y, W index, float scale) {
  const auto relu = [](W value) { return value <= 0 ? W{0} : value; };
  switch (call) {
    case Fused::kAddRelu:
      return relu(x + y);
    case Fused::kSubRelu:
      return relu(x - y);
    case Fused::kAddReluCast:
      return std::isnan(x + y) ? 0 : relu(x + y);
    case Fused::kSubReluCast:
      return std::isnan(x - y) ? 0 : relu(x - y);
    case Fused::kMulAddDst:
      return old + Product<T>(x, y);
    case Fused::kFusedMulAdd:
      return Product<T>(old, x) + y;
    case Fused::kMulAddRelu:
      return relu(Product<T>(old, x) + y);
    case Fused::kMulCast:
      return x * y;
    case Fused::kAddDeqRelu:
      return relu((x + y) * scale);
    case Fused::kIndex:
      return index;
    default:
      return x;
  }
}

template <class T, class W>
T Stored(W value) {
  if constexpr (sizeof(T) == 1) {
    return std::isnan(value)
               ? 0
               : static_cast<T>(std::clamp<W>(std::nearbyint(value), std::numeric_limits<T>::min(),
                                              std::numeric_limits<T>::max()));
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<int64_t>(value));
  } else {
    return static_cast<T>(value);
  }
}

template <class T, class U = T>
void CheckFused(const std::string& types, std::initializer_list<Fused> calls) {
  using W = std::conditional_t<std::is_integral_v<U>, double, float>;
  constexpr uint32_t kLanes = 256 / std::max(sizeof(T), sizeof(U));
  std::mt19937 random(2);
  Rig rig;
  for (const Fused call : calls) {
    for (size_t trial = 0; trial < 2 * kForms.size(); ++trial) {
      const bool only_bits = call == Fused::kCopy || call == Fused::kShiftRightRounding ||
                             (call == Fused::kIndex && trial % 5 == 4);
      cases::Vector c = RandomCase(random, only_bits ? Form::kBits : kForms[trial % kForms.size()], kLanes);
      c.mode = random() % (8 * sizeof(U) + 1);
      ByteImage expected = RandomImage<U>(random);
      const ByteImage actual = RunOnImage(rig, "fused/fused<" + types + ">", expected, c, call);
      for (const Lane lane : ActiveLanes(c, kLanes)) {
        const size_t to = OffsetOf<T>(c, 0, lane, kLanes);
        const U x = Read<U>(expected, OffsetOf<U>(c, 1, lane, kLanes));
        const U y = Read<U>(expected, OffsetOf<U>(c, 2, lane, kLanes));
        if (call <= Fused::kShiftRightRounding) {
          Write(expected, to,
                static_cast<T>(Bitwise<T>(call, static_cast<int64_t>(x), static_cast<int64_t>(y), c.mode)));
        } else {
          Expect(expected, actual, to,
                 Stored<T>(Arithmetic<T, W>(
                     call, static_cast<W>(Read<T>(expected, to)), static_cast<W>(x), static_cast<W>(y),
                     static_cast<W>(c.mode + lane.repeat * kLanes + lane.index), c.scalar)));
        }
      }
      REQUIRE_MESSAGE(Difference(expected, actual) == -1,
                      types << " call " << Index(call) << " form " << Index(c.form));
    }
  }
}

TEST_CASE("logic, shifts and fused arithmetic in every form") {
  using enum Fused;
  CheckFused<int16_t>("short, short", {kAnd, kOr, kNot, kShiftLeft, kShiftRight, kShiftRightRounding,
                                       kAddRelu, kSubRelu, kIndex, kCopy});
  CheckFused<uint16_t>("unsigned short, unsigned short", {kAnd, kOr, kNot, kShiftLeft, kShiftRight});
  CheckFused<int32_t>("int, int", {kShiftLeft, kShiftRight, kShiftRightRounding, kIndex, kCopy});
  CheckFused<uint32_t>("unsigned int, unsigned int", {kShiftLeft, kShiftRight});
  CheckFused<Half>("half, half", {kAddRelu, kSubRelu, kMulAddDst, kFusedMulAdd, kMulAddRelu, kIndex});
  CheckFused<float>("float, float", {kAddRelu, kSubRelu, kMulAddDst, kFusedMulAdd, kMulAddRelu, kIndex});
  CheckFused<float, Half>("float, half", {kMulAddDst});
  CheckFused<Half, float>("half, float", {kAddReluCast, kSubReluCast});
  CheckFused<Half, int32_t>("half, int", {kAddDeqRelu});
  CheckFused<int8_t, Half>("signed char, half", {kAddReluCast, kSubReluCast, kMulCast});
  CheckFused<uint8_t, Half>("unsigned char, half", {kMulCast});
  CheckFused<int8_t, int16_t>("signed char, short", {kAddReluCast, kSubReluCast});
}

// Small whole numbers, so that the order of adding does not matter.
template <class T>
void CheckGroups(const std::string& type) {
  constexpr uint32_t kLanes = 256 / sizeof(T);
  std::mt19937 random(3);
  Rig rig;
  for (int trial = 0; trial < 20; ++trial) {
    cases::Vector c = RandomCase(random, Form::kBits, kLanes);
    c.bits[0] &= ~(uint64_t{0xFFFF} << (trial % 4 * 16));
    ByteImage expected = RandomBytes(random, cases::kImageBytes);
    for (size_t at = cases::kSrc0; at < cases::kSrc1; at += sizeof(T))
      Write(expected, at, static_cast<T>(static_cast<float>(random() % 101) - 50));
    const ByteImage actual = RunOnImage(rig, "fused/groups<" + type + ">", expected, c);
    std::map<size_t, float> results;
    for (const Lane lane : ActiveLanes(c, kLanes)) {
      const auto x = static_cast<float>(Read<T>(expected, OffsetOf<T>(c, 1, lane, kLanes)));
      for (size_t quarter = 0; quarter < 4; ++quarter) {
        const size_t group = quarter == 3 ? 2 : kLanes / 8;
        const size_t to = quarter * cases::kRegion / 4 +
                          (lane.repeat * c.block_stride[0] * kLanes + lane.index) / group * sizeof(T);
        const auto [result, first] = results.emplace(to, x);
        if (!first)
          result->second = quarter == 1   ? std::max(result->second, x)
                           : quarter == 2 ? std::min(result->second, x)
                                          : result->second + x;
      }
    }
    for (const auto& [to, value] : results) Write(expected, to, static_cast<T>(value));
    REQUIRE_MESSAGE(Difference(expected, actual) == -1, type << " trial " << trial);
  }
}

TEST_CASE("block and pair reductions leave the results of wholly masked groups alone") {
  CheckGroups<Half>("half");
  CheckGroups<float>("float");
}

TEST_CASE("CastDeq scales, offsets and saturates into the half of each block that it is given") {
  std::mt19937 random(4);
  Rig rig;
  for (int trial = 0; trial < 10; ++trial) {
    const cases::Vector c = RandomCase(random, Form::kBits, 128);
    ByteImage expected = RandomImage<int16_t>(random);
    const ByteImage actual = RunOnImage(rig, "fused/dequantize", expected, c);
    for (const Lane lane : ActiveLanes(c, 128)) {
      const double x = Read<int16_t>(expected, OffsetOf<int16_t>(c, 1, lane, 128));
      const uint32_t place = lane.index % 16;
      const size_t to = OffsetOf<int16_t>(c, 0, lane, 128) - place;
      Write(expected, to, Stored<int8_t>(std::nearbyint(x * c.scalar) - 3));
      Write(expected, to + 16, Stored<uint8_t>(std::nearbyint(x * place / 16) + place));
    }
    REQUIRE(Difference(expected, actual) == -1);
  }
}

TEST_CASE("scalar calls, result registers, saturation, intrinsics and dumps") {
  Rig rig({"UB.total_size=262144"});
  const std::string printed =
      rig.Run("fused/scalars", 1,
              rig.Upload(std::vector<uint64_t>{std::bit_cast<uint32_t>(2048.5F), 0x0100000000000020}))
          .printed;
  for (const char* line :
       {"] 2048 2049 -2049 2147483647 2050 2048\n", "] 2 5 -1 7 6 4\n", "] -864 91 191\n",
        "] -65504 -inf 262144\n", "desc=7", "] [-200.000000, -99.000000]\n", "] [-196.000000, -97.000000]\n"})
    CHECK_CONTAINS(printed, line);
}

}  // namespace
}  // namespace pemsim
