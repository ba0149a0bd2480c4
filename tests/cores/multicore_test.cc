// Cross-core flags, meetings through memory, and atomics.
#include <algorithm>
#include <random>

#include "isa/numbers.h"
#include "tests/kernels/cases.h"
#include "tests/support/rig.h"

namespace pemsim {
namespace {

using cases::Meeting;

TEST_CASE("SyncAll and GroupBarrier keep rounds apart") {
  constexpr int kCores = 6;
  std::vector<int32_t> start(8 * kCores);
  for (int i = 0; i < kCores; ++i) start[8 * i] = 1 << (4 * i);
  std::vector<int32_t> expected = start;
  for (int i = 0; i < kCores; ++i)
    expected[8 * i] += 2 * start[8 * ((i + 1) % kCores)] + start[8 * ((i + 2) % kCores)];
  for (const Meeting meeting : {Meeting::kNone, Meeting::kFlags, Meeting::kWorkspace, Meeting::kGroups}) {
    Rig rig;
    const Address memory = rig.Upload(start);
    rig.Run("multicore/ring", kCores, memory, rig.Allocate(512 * kCores), meeting, 2U);
    CHECK((rig.Download<int32_t>(memory, start.size()) == expected) == (meeting != Meeting::kNone));
  }
}

TEST_CASE("cores can take turns") {
  Rig rig;
  const Address memory = rig.Allocate(8);
  rig.Run("multicore/in_turn", 5, memory, rig.Allocate(1024));
  CHECK(rig.Download<int64_t>(memory, 1)[0] == 12345);
}

TEST_CASE("a cross-core flag holds exactly the cores that its mode names") {
  // Cube cores 0 and 1, then vector cores 0 to 3, of which the last is late.
  const std::array<std::string, 4> held = {"..xxxx", "....xx", ".x...x", "xxxxxx"};
  for (uint32_t mode = 0; mode < held.size(); ++mode) {
    Rig rig;
    const Address memory = rig.Allocate(48);
    rig.Run("multicore/late", 2, memory, mode);
    const std::vector<int64_t> times = rig.Download<int64_t>(memory, 6);
    std::string late;
    for (const int64_t time : times) late += time > times.back() / 2 ? 'x' : '.';
    CHECK(late == held[mode]);
  }
}

TEST_CASE("a meeting of more blocks than there are cores is a hang at the wait") {
  Rig rig;
  const Ran ran = rig.Try("multicore/late", 25, rig.Allocate(1024), 0U);
  CHECK(ran.OnlyFinding().kind == FindingKind::kHang);
  CHECK_CONTAINS(ran.TextOf(ran.OnlyFinding().locations.at(0)), "@wait");
}

TEST_CASE("a cross-core flag counts to 15") {
  Rig rig;
  rig.check = CheckLevel::kCore;
  const auto overflows = [&](uint32_t sets) {
    const Ran ran = rig.Try("multicore/outrun", 1, sets);
    return std::ranges::count(ran.report.findings, FindingKind::kUnconsumedFlag,
                              [](const ReportedFinding& one) { return one.finding.kind; });
  };
  CHECK(overflows(15) == 0);
  CHECK(overflows(16) == 1);
}

template <class T>
void CheckAtomics(const std::string& type) {
  constexpr size_t kBlocks = 9;
  constexpr size_t kBurst = 32 / sizeof(T);
  std::mt19937 random(8);
  const auto values = [&](size_t count) {
    std::vector<T> made(count);
    for (T& value : made) value = static_cast<T>(static_cast<float>(random() % 21) - 10);
    return made;
  };
  for (uint32_t operation = 0; operation < 3; ++operation) {
    Rig rig;
    const std::vector<T> in = values(2 * kBurst * kBlocks);
    std::vector<T> expected = values(3 * kBurst);
    const Address out = rig.Upload(expected);
    rig.Run("multicore/combine<" + type + ">", kBlocks, rig.Upload(in), out, operation);
    for (size_t i = 0; i < in.size(); ++i) {
      T& to = expected[i % kBurst + i / kBurst % 2 * 2 * kBurst];
      const auto [low, high] = std::minmax({static_cast<float>(to), static_cast<float>(in[i])});
      to = static_cast<T>(std::array{low + high, high, low}[operation]);
    }
    const auto number = [](T value) { return static_cast<float>(value); };
    CHECK_MESSAGE(std::ranges::equal(rig.Download<T>(out, expected.size()), expected, {}, number, number),
                  type << " " << operation);
  }
}

TEST_CASE("atomic writes of every type combine all the cores' values") {
  CheckAtomics<int8_t>("signed char");
  CheckAtomics<int16_t>("short");
  CheckAtomics<int32_t>("int");
  CheckAtomics<Half>("half");
  CheckAtomics<Bfloat16>("bfloat16_t");
  CheckAtomics<float>("float");
}

}  // namespace
}  // namespace pemsim
