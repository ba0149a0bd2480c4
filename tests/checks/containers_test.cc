// The checker's two containers, against plain ones.
#include <algorithm>
#include <random>

#include "profiler/checks/access_log.h"
#include "profiler/checks/byte_set.h"
#include "tests/support/checks.h"

namespace pemsim {
namespace {

TEST_CASE("a ByteSet agrees with a string of bytes") {
  constexpr uint64_t kSize = 20'000;
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const auto any_range = [&] {
    const uint64_t begin = random() % 4 == 0 ? 0 : random() % kSize;
    return ByteRange{Address(begin), Address(std::min(kSize, begin + 1 + random() % (1U << random() % 16)))};
  };
  ByteSet set;
  std::string plain(kSize, '-');
  int mismatches = 0;
  int whole = 0;
  for (int i = 0; i < 20'000; ++i) {
    const ByteRange change = any_range();
    const bool adds = random() % 4 != 0;
    adds ? set.Add(change) : set.Remove(change);
    const size_t length = change.end.value() - change.begin.value();
    plain.replace(change.begin.value(), length, length, adds ? '+' : '-');
    const ByteRange asked = any_range();
    const bool has_all = plain.find('-', asked.begin.value()) >= asked.end.value();
    const bool has_any = plain.find('+', asked.begin.value()) < asked.end.value();
    mismatches += set.HasAll(asked) == has_all && set.HasAny(asked) == has_any ? 0 : 1;
    whole += has_all ? 1 : 0;
  }
  CHECK(mismatches == 0);
  CHECK(whole > 1000);
}

LoggedAccess WordAt(uint64_t address, Epoch epoch) {
  const Access access{Space::kUb, Direction::kWrite, Address(address), Bytes(4)};
  return {.epoch = epoch, .span = SpanOf(access), .access = access};
}

// 0 if there is none.
Epoch LatestAt(const AccessLog& log, uint64_t address, Epoch after = 0) {
  const LoggedAccess* found =
      log.Find(after, WordAt(address, 0).span, [](const LoggedAccess&) { return true; });
  return found == nullptr ? 0 : found->epoch;
}

TEST_CASE("an AccessLog keeps the latest of each access, and only the last 1,024 that differ") {
  AccessLog log;
  Epoch epoch = 0;
  log.Add(WordAt(0, ++epoch));
  while (epoch < 5000) {
    ++epoch;
    log.Add(WordAt(4 + epoch % 100 * 4, epoch));
  }
  CHECK(LatestAt(log, 0) == 1);
  CHECK(LatestAt(log, 4) == 5000);
  CHECK(LatestAt(log, 8) == 4901);
  CHECK(LatestAt(log, 8, 4901) == 0);
  for (uint64_t i = 0; i < 3000; ++i) log.Add(WordAt(4096 + 4 * i, ++epoch));
  CHECK(LatestAt(log, 4096 + 4 * (3000 - 1024)) == epoch - 1023);
  CHECK(LatestAt(log, 4096 + 4 * (3000 - 1025)) == 0);
}

TEST_CASE("an AccessLog joins neighbouring stores, and forgets those that are flushed") {
  AccessLog log;
  for (const uint64_t address : {0, 4, 8, 64}) log.AddOrExtend(WordAt(address, 1));
  log.AddOrExtend(WordAt(0, 2));
  CHECK(LatestAt(log, 0) == 2);
  CHECK(LatestAt(log, 8) == 1);
  log.Erase({Address(0), Address(8)});
  CHECK(LatestAt(log, 0) == 0);
  CHECK(LatestAt(log, 8) == 1);
  CHECK(LatestAt(log, 64) == 1);
}

}  // namespace
}  // namespace pemsim
