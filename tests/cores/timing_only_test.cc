// Runs without values give the cycles of full runs, or say that they may not.
#include <algorithm>
#include <functional>

#include "tests/support/rig.h"

namespace pemsim {
namespace {

constexpr uint32_t kLarge = 8192;

// Returns the line that is warned of. If there is none, the cycles must be those of a full run.
std::string SkippedRead(const std::function<Ran(Rig&, Address)>& run) {
  const auto with = [&](bool values) {
    Rig rig;
    rig.computes_values = values;
    return run(rig, rig.Upload(std::vector<int32_t>(64 * kLarge, 300)));
  };
  const Ran skipping = with(false);
  if (skipping.report.findings.empty()) {
    CHECK(skipping.cycles() == with(true).cycles());
    return "";
  }
  CHECK(skipping.OnlyFinding().kind == FindingKind::kSkippedValue);
  CHECK(skipping.OnlyFinding().severity == Severity::kWarning);
  const std::string line = skipping.TextOf(skipping.OnlyFinding().locations.at(0));
  return line.substr(line.rfind('@'));
}

std::string Steered(uint32_t count, bool works) {
  return SkippedRead(
      [&](Rig& rig, Address memory) { return rig.Try("timing_only/steered", 1, memory, count, works); });
}

TEST_CASE("without values, tensor work is skipped and takes the same cycles") {
  CHECK(SkippedRead([](Rig& rig, Address memory) {
          const Address out = rig.Allocate(32 * 16384);
          Ran ran = rig.Try("model/staged", 8, memory, out, 4U, 2U, 3U);
          CHECK(rig.Download<int32_t>(out, 1)[0] == (rig.computes_values ? 303 : 0));
          return ran;
        }).empty());
}

TEST_CASE("scalar code still sees copies, and small work on them") {
  CHECK(Steered(8, false).empty());
  CHECK(Steered(8, true).empty());
  CHECK(Steered(kLarge, false).empty());
  CHECK(SkippedRead([](Rig& rig, Address memory) {
          return rig.Try("timing_only/steered_by_part", 1, memory);
        }).empty());
  CHECK(SkippedRead([](Rig& rig, Address) { return rig.Try("timing_only/counts_kept", 1, 2U); }).empty());
}

TEST_CASE("a read of a skipped value is reported on its line") {
  CHECK(Steered(kLarge, true) == "@read");
  CHECK(SkippedRead([](Rig& rig, Address) { return rig.Try("timing_only/counts_kept", 1, 200U); }) ==
        "@kept");
  CHECK(SkippedRead([](Rig& rig, Address memory) { return rig.Try("timing_only/reads_late", 1, memory); }) ==
        "@late");
}

TEST_CASE("global memory stays marked for later launches, until the host writes it") {
  const auto after_overwriting = [](const std::string& kernel, bool host_writes) {
    return SkippedRead([&](Rig& rig, Address memory) {
      rig.Run("timing_only/overwrites", 1, memory);
      if (host_writes) {
        std::fill_n(rig.device().memory().Find(memory)->At(memory), 32, std::byte{});
        rig.device().OnHostWrite(memory, Bytes(32), Address());
      }
      return rig.Try(kernel, 1, memory, 8U, false);
    });
  };
  CHECK(after_overwriting("timing_only/reads_global", false) == "@global");
  CHECK(after_overwriting("timing_only/steered", false) == "@read");
  CHECK(after_overwriting("timing_only/reads_global", true).empty());
}

}  // namespace
}  // namespace pemsim
