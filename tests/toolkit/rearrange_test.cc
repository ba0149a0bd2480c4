// Gathering, transposing and sorting against scalar references.
#include <algorithm>
#include <numeric>

#include "tests/toolkit/vector_cases.h"

namespace pemsim {
namespace {

using cases::kDst;
using cases::kSrc0;
using cases::kSrc1;
using cases::Rearrangement;

constexpr size_t kResult = cases::kImageBytes - 8;

// `prepare` adjusts the case and the image; `expect` then turns the image into what the call should leave.
template <class T, class Prepare, class Expectation>
void CheckCall(Rearrangement call, Prepare prepare, Expectation expect) {
  const std::string type = sizeof(T) == 1 ? "unsigned char" : sizeof(T) == 2 ? "half" : "float";
  std::mt19937 random(5);
  Rig rig;
  for (int trial = 0; trial < 32; ++trial) {
    cases::Vector c = RandomCase(random, static_cast<Form>(trial % 3), 256 / sizeof(T));
    c.mode = trial % 8;
    ByteImage image = RandomBytes(random, cases::kImageBytes);
    prepare(c, image, random);
    const ByteImage actual = RunOnImage(rig, "rearrange/rearrange<" + type + ">", image, c, call);
    expect(c, image, [&](size_t to, size_t from, size_t bytes = sizeof(T)) {
      std::copy_n(&image.at(kSrc0 + from), bytes, &image.at(kDst + to));
    });
    REQUIRE_MESSAGE(Difference(image, actual) == -1, type << " call " << Index(call) << " trial " << trial);
  }
}

constexpr auto kAsItIs = [](auto&&... /*all*/) {};

auto WithOffsets(uint32_t unit) {
  return [unit](cases::Vector& c, ByteImage& image, std::mt19937& random) {
    c.form = c.form == Form::kCount ? c.form : Form::kBits;
    for (size_t at = kSrc1; at < cases::kExtra; at += 4)
      Write<uint32_t>(image, at, random() % (8192 / unit) * unit);
  };
}

// Byte `byte` of a repeat of operand 0 or 1, from the operand's start.
size_t Strided(const cases::Vector& c, int operand, size_t repeat, size_t byte) {
  return (repeat * c.repeat_stride[operand] + byte / 32 * c.block_stride[operand]) * 32 + byte % 32;
}

TEST_CASE_TEMPLATE("spreading, gathering and compressing", T, uint16_t, uint32_t) {
  static constexpr uint32_t kLanes = 256 / sizeof(T);
  CheckCall<T>(Rearrangement::kBrcb, kAsItIs, [](const cases::Vector& c, ByteImage&, auto move) {
    for (size_t at = 0; at < c.repeats * size_t{256}; at += sizeof(T))
      move(Strided(c, 0, at / 256, at % 256), at / 32 * sizeof(T));
  });
  CheckCall<T>(Rearrangement::kGather, WithOffsets(sizeof(T)),
               [](const cases::Vector& c, ByteImage& image, auto move) {
                 for (const Lane lane : ActiveLanes(c, kLanes)) {
                   move(lane.repeat * (c.form == Form::kCount ? 256 : c.repeat_stride[0] * 32) +
                            lane.index * sizeof(T),
                        64 + Read<uint32_t>(image, kSrc1 + 4 * (lane.repeat * kLanes + lane.index)));
                 }
               });
  CheckCall<T>(Rearrangement::kGatherb, WithOffsets(32),
               [](const cases::Vector& c, ByteImage& image, auto move) {
                 for (size_t i = 0; i < c.repeats * size_t{8}; ++i)
                   move(Strided(c, 0, i / 8, i % 8 * 32), Read<uint32_t>(image, kSrc1 + 4 * i), 32);
               });
  CheckCall<T>(Rearrangement::kCopyRows, kAsItIs, [](const cases::Vector& c, ByteImage&, auto move) {
    for (size_t repeat = 0; repeat < c.repeats; ++repeat) {
      for (size_t at = 0; at < c.count * sizeof(T); at += sizeof(T))
        move(repeat * 2048 + at, Strided(c, 1, repeat, at));
    }
  });
  CheckCall<T>(Rearrangement::kGatherMask, kAsItIs, [](const cases::Vector& c, ByteImage& image, auto move) {
    constexpr std::array<uint8_t, 8> kPatterns = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
    uint64_t kept = 0;
    for (size_t repeat = 0; repeat < c.repeats; ++repeat) {
      for (size_t i = 0; i < (c.form == Form::kLanes ? c.count : kLanes); ++i) {
        const uint8_t bits =
            c.mode != 0 ? kPatterns[c.mode] : image[kSrc1 + repeat * c.repeat_stride[2] * 32 + i / 8];
        if ((bits >> i % 8 & 1) != 0) move(kept++ * sizeof(T), Strided(c, 1, repeat, i * sizeof(T)));
      }
    }
    Write(image, kResult, kept);
  });
}

TEST_CASE("an offset past the end of UB stops Gather at its line") {
  Rig rig;
  const Address memory = rig.Upload(std::vector<uint32_t>(cases::kImageBytes / 4, 1 << 20));
  const Ran ran =
      rig.Try("rearrange/rearrange<float>", 1, memory, cases::Vector{.count = 1}, Rearrangement::kGather);
  CHECK(ran.OnlyFinding().kind == FindingKind::kOutOfBounds);
  CHECK_CONTAINS(ran.TextOf(ran.OnlyFinding().locations.at(0)), "Gather(dst");
}

TEST_CASE_TEMPLATE("transposing", T, uint8_t, uint16_t, uint32_t) {
  CheckCall<T>(Rearrangement::kTranspose, kAsItIs, [](const cases::Vector& c, ByteImage&, auto move) {
    const size_t channels = c.repeat_stride[1];
    for (size_t i = 0; i < c.repeats * channels * 16; ++i)
      move((i / (channels * 16) * channels * 16 + i % 16 * channels + i / 16 % channels) * sizeof(T),
           i * sizeof(T));
  });
  CheckCall<T>(Rearrangement::kTransData, kAsItIs, [](const cases::Vector& c, ByteImage&, auto move) {
    constexpr size_t kWidth = sizeof(T) == 4 ? 8 : 16;
    const size_t halves = sizeof(T) == 1 ? c.mode : 0;
    for (size_t repeat = c.repeats == 1 ? 1 : 0; repeat < (c.repeats == 1 ? 2U : c.repeats); ++repeat) {
      for (size_t i = 0; i < 16 * kWidth; ++i) {
        move((repeat * 48 + i / kWidth * c.block_stride[0]) * 32 + i % kWidth * sizeof(T) + (halves & 1) * 16,
             (repeat * c.repeat_stride[1] + i % 16 * c.count % 61) * 32 + i / 16 * sizeof(T) +
                 (halves & 2) * 8);
      }
    }
  });
}

TEST_CASE_TEMPLATE("sorting keeps ties in order, and a merge can stop when a queue runs out", T, Half,
                   float) {
  const auto with_scores = [](cases::Vector& c, ByteImage& image, std::mt19937& random) {
    c.count = 1 + random() % 100;
    for (uint32_t i = 0; i < 4096; ++i) {
      Write(image, kSrc0 + i * sizeof(T),
            static_cast<T>(i % 97 == 5 ? -kInfinity : static_cast<double>(random() % 200) - 99.5));
      Write(image, kSrc1 + i * 4, i);
    }
  };
  const auto sort = [](const ByteImage& image, auto first, auto last) {
    std::stable_sort(first, last, [&](uint32_t a, uint32_t b) {
      return Read<T>(image, kSrc0 + a * sizeof(T)) > Read<T>(image, kSrc0 + b * sizeof(T));
    });
  };
  CheckCall<T>(Rearrangement::kSort, with_scores, [&](const cases::Vector& c, ByteImage& image, auto move) {
    std::vector<uint32_t> order(32 * c.count);
    std::iota(order.begin(), order.end(), 0);
    sort(image, order.begin(), order.end());
    for (size_t i = 0; i < order.size(); ++i) {
      move(i * sizeof(T), order[i] * sizeof(T));
      Write(image, kSrc1 + 4 * i, order[i]);
    }
  });
  CheckCall<T>(Rearrangement::kMerge, with_scores, [&](const cases::Vector&, ByteImage& image, auto move) {
    const std::array<uint16_t, 4> lengths = {32, 20, 9, 1};
    std::vector<uint32_t> order;
    for (uint32_t queue = 0; queue < 3; ++queue) {
      std::array<uint32_t, 32> run;
      std::iota(run.begin(), run.end(), 32 * queue);
      sort(image, run.begin(), run.end());
      order.insert(order.end(), run.begin(), run.begin() + lengths[queue]);
    }
    sort(image, order.begin(), order.end());
    std::array<uint16_t, 4> taken{};
    for (size_t i = 0; std::ranges::equal(taken, lengths, std::not_equal_to()); ++taken[order[i++] / 32]) {
      Write(image, 8 * i, uint64_t{order[i]} << 32);
      move(8 * i, order[i] * sizeof(T));
    }
    Write(image, kResult, taken);
  });
}

}  // namespace
}  // namespace pemsim
