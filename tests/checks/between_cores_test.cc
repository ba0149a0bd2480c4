// Races between cores, and the index that finds them.
#include <algorithm>
#include <bitset>
#include <random>
#include <set>

#include "profiler/checks/access_index.h"
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

TEST_CASE(
    "races between cores are errors by default, with the remedy that fits, and their twins are silent") {
  const Workspace workspace;
  workspace.Build("tests/checks/programs/between_cores.asc", "program");
  for (const auto& [name, remedy] :
       std::map<std::string, std::string>{{"tails", "bytes of its own"},
                                          {"scalar_stores", "bytes of its own"},
                                          {"own_copy", "Put SyncAll"},
                                          {"columns", "bytes of its own"},
                                          {"repeated_copy", "Put SyncAll"},
                                          {"unflushed", "DataCacheCleanAndInvalid"},
                                          {"wrong_pipe", "Set it on PIPE_MTE3"},
                                          {"polled", "nothing orders the two"},
                                          {"padding", "Put SyncAll"}}) {
    const std::string wrong = workspace.Expect(4, {"run", "./program", name, "wrong"});
    CHECK_CONTAINS(wrong, remedy);
    CHECK_CONTAINS(wrong, "// @" + name);
    const std::string right = workspace.Expect(0, {"run", "./program", name, "right"});
    CHECK_MESSAGE(right.find("[race]") == std::string::npos, right);
  }
}

TEST_CASE("an AccessIndex finds the conflicts that comparing every byte does") {
  using ByteMap = std::bitset<16384>;
  constexpr Address kBase(1 << 20);
  std::mt19937_64 random(16);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  AccessIndex index;
  std::vector<std::pair<AccessIndex::Touch, ByteMap>> kept;
  int mismatches = 0;
  size_t conflicts = 0;
  for (int i = 0; i < 700; ++i) {
    const Repetition rows{1 + below(3) * below(8), Bytes(std::array{96, 200, 512}[below(3)])};
    const Tile tile = MakeTile(kBase + Bytes(below(8000)), Bytes(1 + below(2 << below(8))), rows);
    const AccessIndex::Touch touch{kBase, tile, static_cast<Direction>(below(2)),
                                   static_cast<uint32_t>(below(5))};
    ByteMap bytes;
    for (int64_t row = 0; row < tile.rows; ++row) {
      for (int64_t at = 0; at < tile.length.count(); ++at)
        bytes.set((tile.Row(row).begin - kBase).count() + at);
    }
    std::multiset<uint32_t> expected;
    for (uint32_t number = 0; number < kept.size(); ++number) {
      const auto& [other, its_bytes] = kept[number];
      const bool one_writes = other.direction == Direction::kWrite || touch.direction == Direction::kWrite;
      if (other.source != touch.source && one_writes && (bytes & its_bytes).any()) expected.insert(number);
    }
    std::multiset<uint32_t> found;
    for (const AccessIndex::Conflict& conflict : index.ConflictsWith(touch)) found.insert(conflict.number);
    mismatches += found != expected ? 1 : 0;
    conflicts += found.size();
    const uint32_t number = index.Add(touch);
    if (number == kept.size()) kept.emplace_back(touch, bytes);
    mismatches += index.Add(touch) != number ? 1 : 0;
  }
  CHECK(mismatches == 0);
  CHECK(conflicts > 1000);
}

}  // namespace
}  // namespace pemsim
