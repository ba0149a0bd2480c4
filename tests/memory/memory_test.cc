#include "config/config.h"
#include "memory/cache_tags.h"
#include "memory/global_memory.h"
#include "memory/memory_system.h"
#include "tests/support/checks.h"

namespace pemsim {
namespace {

TEST_CASE("a full set gives up its least recently used line") {
  CacheTags tags(3, 2, Bytes(64));
  const auto touch = [&](uint64_t line) { return tags.Touch(Address(line * 64)); };
  CHECK_FALSE(touch(0).hit);
  CHECK_FALSE(touch(3).hit);
  CHECK_FALSE(touch(1).victim.valid);
  CHECK(touch(0).hit);
  CHECK(tags.AddressOf(touch(6).victim) == Address(3 * 64));
  tags.Drop(*tags.Find(Address(6 * 64)));
  CHECK(tags.Find(Address(6 * 64)) == nullptr);
  CHECK(touch(0).hit);
}

TEST_CASE("allocations are aligned, bounded, and never reuse an address") {
  GlobalMemory memory(Address(1 << 20), Bytes(4096));
  const Address first = memory.Allocate(Bytes(1000)).value();
  const Address second = memory.Allocate(Bytes(3000)).value();
  CHECK(second.value() % 512 == 0);
  CHECK_FALSE(memory.Allocate(Bytes(100)));
  CHECK(memory.Find(first + Bytes(1023)) != nullptr);
  CHECK(memory.Find(first + Bytes(1024)) == nullptr);
  CHECK_CONTAINS(memory.ExplainMiss(first, Bytes(1056)), "56 bytes past the 1,000-byte allocation");
  CHECK(memory.Free(second));
  CHECK_FALSE(memory.Free(second));
  CHECK(memory.Allocate(Bytes(3000)).value() > second);
  CHECK_CONTAINS(memory.ExplainMiss(second, Bytes(1)), "freed");
}

TEST_CASE("L2 and HBM") {
  Config config("Ascend910B1");
  // One line in all, which takes HBM 100 cycles and L2 one.
  config.OverlayText(
      "SOC.frequency_mhz = 1000\nDDR.total_bandwidth_gbps = 5.12\nDDR.min_read_latency = 300\n"
      "[L2CACHE]\ncache_set_size = 1\ncache_way_size = 1\ntotal_bandwidth_gbps = 512\ncache_read_latency = "
      "200\ncache_write_latency = 50",
      "test");
  MemorySystem memory(config.Validated());
  const auto serve = [&](int64_t now, uint64_t line, Direction direction, bool bypasses = false) {
    return memory.Serve(Cycles(now), {Address(line * 512), Bytes(512), direction, bypasses, Cycles(now)});
  };
  CHECK(serve(0, 1, Direction::kRead).done == Cycles(600));

  SUBCASE("a hit on a line that is still being filled waits for it") {
    const Response second = serve(10, 1, Direction::kRead);
    CHECK(second.hit);
    CHECK(second.done == Cycles(600));
    CHECK(serve(1000, 1, Direction::kRead).done == Cycles(1201));
  }
  SUBCASE("only a dirty line costs HBM time when it goes") {
    CHECK(serve(1000, 2, Direction::kWrite).done == Cycles(1051));
    CHECK(serve(2000, 3, Direction::kWrite).done == Cycles(2150));
    CHECK(serve(3000, 4, Direction::kRead).done == Cycles(3700));
  }
  SUBCASE("a bypassing read displaces nothing") {
    CHECK_FALSE(serve(1000, 2, Direction::kRead, true).hit);
    CHECK(serve(2000, 1, Direction::kRead).hit);
  }
  SUBCASE("the next launch finds the line, with no fill left to wait for") {
    memory.StartLaunch();
    CHECK(serve(0, 1, Direction::kRead).done == Cycles(201));
  }
}

}  // namespace
}  // namespace pemsim
