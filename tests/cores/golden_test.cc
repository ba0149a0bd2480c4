// Pins the cycles and counters of whole launches, so that moving code cannot change them unnoticed.
// After a change to the model, copy the table that a failure prints to golden.txt.
#include <fmt/core.h>

#include "support/files.h"
#include "support/text.h"
#include "tests/kernels/cases.h"
#include "tests/support/rig.h"

namespace pemsim {
namespace {

using cases::Meeting;

constexpr uint32_t kMiB = 1 << 20;

std::string Text(const TimeSplit& time) {
  std::string text = std::to_string(time.busy.count());
  for (const Cycles wait : time.waits) text += fmt::format(" {}", wait.count());
  return text + ";";
}

// Of every counter of every site and core.
std::string DigestOf(const LaunchReport& launch) {
  std::string text;
  for (const SiteCounters& row : launch.sites) {
    text += fmt::format("{} {}", row.counters.count, Text(row.counters.time));
    for (const CounterInfo& counter : kCounterInfos) text += fmt::format(" {}", row.counters[counter.id]);
  }
  for (const CoreCounters& core : launch.cores) {
    text +=
        fmt::format("{} {} {} {}", core.index, core.blocks, core.first_start.count(), core.last_end.count());
    for (const TimeSplit& pipe : core.pipes) text += Text(pipe);
  }
  return Fingerprint(text).substr(0, 12);
}

// The launches follow each other on one device, so each meets the L2 that the last has left.
std::string TableOf(const std::string& setting) {
  Rig rig({setting});
  std::string table = setting + "\n";
  const auto pin = [&](const std::string& kernel, int64_t blocks, const auto&... arguments) {
    const Ran ran = rig.Try(kernel, blocks, arguments...);
    table += fmt::format("  {:28}{:4} blocks{:10} cycles  {}\n", kernel, blocks, ran.cycles(),
                         DigestOf(ran.launch()));
  };
  const Address memory = rig.Allocate(256 * kMiB);
  const Address other = rig.Allocate(16 * kMiB);
  pin("every_unit/vector_units", 1, memory);
  pin("every_unit/cube_units", 1, memory);
  pin("every_unit/crowd", 48, memory);
  pin("every_unit/many_blocks", 60);
  pin("every_unit/many_cube_blocks", 60);
  pin("model/stream", 48, memory, kMiB, 2U, false, false);
  pin("model/stream", 48, memory, kMiB, 1U, true, false);
  pin("model/stream", 7, memory, kMiB, 1U, false, true);
  pin("model/staged", 1, memory, other, 200U, 2U, 8U);
  pin("model/staged", 200, memory, other, 1U, 1U, 20U);
  pin("model/strided", 1, memory, 40U, 16U * 512);
  pin("model/rows", 1, memory + Bytes(8), 96U, 16U);
  pin("model/fills_l1", 3, memory, true);
  pin("model/multiplies", 24, 10U, true);
  pin("model/dependent_floats", 1, other, 1000U, 0.5F);
  pin("batches/shuffles", 16, memory, 512U, 60U);
  for (const Meeting meeting : {Meeting::kFlags, Meeting::kWorkspace})
    pin("multicore/ring", 8, rig.Allocate(kMiB), rig.Allocate(512 * 8), meeting, 2U);
  pin("multicore/in_turn", 5, rig.Allocate(kMiB), rig.Allocate(1024));
  for (const uint32_t mode : {0U, 1U, 2U}) pin("multicore/late", 2, rig.Allocate(1024), mode);
  return table;
}

TEST_CASE("whole launches take their golden cycles, and count as they always have") {
  std::string table;
  for (const char* setting : {"ARCH.core_ostd_num=1", "ARCH.core_ostd_num=2", "SOC.ai_core_num=8",
                              "L2CACHE.cache_way_size=256", "L2CACHE.cache_enable=false"})
    table += TableOf(setting);
  CHECK_MESSAGE((table == ReadFile("tests/cores/golden.txt")), "\n" << table);
}

}  // namespace
}  // namespace pemsim
