#include <algorithm>
#include <map>
#include <numeric>

#include "tests/support/rig.h"

namespace pemsim {
namespace {

// Carries out a launch's copies one by one, in the order in which they ended.
class CopyLog : public Probe {
 public:
  Interests interests() const override { return {.instructions = true}; }
  void OnInstruction(const InstructionEvent& event) override {
    if (!event.footprint.empty()) copies_.emplace(std::pair(event.end, event.core), event.footprint);
  }

  std::vector<int32_t> Applied(std::vector<int32_t> memory, Address base) const {
    std::map<int32_t, std::vector<int32_t>> held;
    for (const auto& [when, footprint] : copies_) {
      const Access& access = *footprint.In(Space::kGm);
      std::vector<int32_t>& tile = held[when.second];
      if (!access.writes()) tile.clear();
      size_t next = 0;
      access.ForEachRun([&](Address begin, Address end) {
        for (int64_t i = (begin - base).count() / 4; i < (end - base).count() / 4; ++i) {
          if (access.writes()) {
            memory[i] = tile[next++];
          } else {
            tile.push_back(memory[i]);
          }
        }
      });
    }
    return memory;
  }

 private:
  std::multimap<std::pair<Cycles, int32_t>, Footprint> copies_;
};

TEST_CASE("cores that race give the values of their order in time, on any number of threads") {
  // In the small matrix nearly all tiles conflict. In the large one batches grow until threads share them.
  for (const uint32_t side : {128U, 512U, 4096U}) {
    std::vector<int32_t> start(size_t{side} * (side + 512));
    std::iota(start.begin(), start.end(), 0);
    std::vector<int64_t> cycles;
    for (const int64_t threads : {1, 3}) {
      CAPTURE(side);
      CAPTURE(threads);
      Rig rig;
      CopyLog log;
      rig.probes.Add(log);
      rig.threads = threads;
      const Address memory = rig.Upload(start);
      cycles.push_back(rig.Run("batches/shuffles", 16, memory, side, 60U).cycles());
      const std::vector<int32_t> result = rig.Download<int32_t>(memory, start.size());
      CHECK((result != start));
      CHECK((result == log.Applied(start, memory)));
    }
    CHECK(cycles[0] == cycles[1]);
  }
}

}  // namespace
}  // namespace pemsim
