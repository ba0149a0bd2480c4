// A stream alone, with fake tasks.
#include "runtime/streams/stream.h"

#include "tests/support/checks.h"

namespace pemsim {
namespace {

constexpr StreamPlace kPlace{0, 1};
constexpr StreamPlace kOther{0, 2};

struct FakeTask : Task {
  bool NeedsCores() const override { return needs_cores; }
  bool CanStart() const override { return has_room; }
  std::optional<Cycles> End() override { return length ? std::optional(start + *length) : std::nullopt; }

  bool needs_cores = false;
  bool has_room = true;
  std::optional<Cycles> length;
};

FakeTask& Add(Stream& stream, Epoch ticket, int64_t submitted, std::optional<Cycles> length) {
  auto task = std::make_unique<FakeTask>();
  task->place = kPlace;
  task->ticket = ticket;
  task->start = Cycles(submitted);
  task->length = length;
  FakeTask& added = *task;
  stream.Add(std::move(task));
  return added;
}

TEST_CASE("a task starts when it has been submitted and the one before it has ended") {
  Stream stream;
  Add(stream, 1, 10, Cycles(100));
  Add(stream, 2, 20, Cycles(5));
  Add(stream, 3, 500, Cycles(1));
  std::vector<int64_t> steps;
  while (!stream.idle()) {
    steps.push_back(stream.NextTime().count());
    stream.Step(stream.NextTime());
  }
  CHECK(steps == std::vector<int64_t>{10, 110, 110, 115, 500, 501});
  CHECK(stream.time() == Cycles(501));
}

TEST_CASE("a launch holds its stream until there are cores, and starts at the device's time") {
  Stream stream;
  FakeTask& launch = Add(stream, 1, 0, std::nullopt);
  launch.needs_cores = true;
  launch.has_room = false;
  CHECK(stream.WaitsForCores());
  CHECK(stream.NextTime() == kNever);
  launch.has_room = true;
  stream.Step(Cycles(70));
  CHECK(stream.NextTime() == kNever);
  launch.length = Cycles(30);
  CHECK(stream.NextTime() == Cycles(100));
}

TEST_CASE("what a task knows, the later ones of its stream know too") {
  Stream stream;
  Add(stream, 5, 0, Cycles(1)).known.Join(kOther, 4);
  Add(stream, 7, 0, Cycles(1));
  while (!stream.idle()) stream.Step(stream.NextTime());
  CHECK(Covers(stream.known(), kPlace, 7));
  CHECK(Covers(stream.known(), kOther, 4));
  CHECK_FALSE(Covers(stream.known(), kOther, 6));
}

}  // namespace
}  // namespace pemsim
