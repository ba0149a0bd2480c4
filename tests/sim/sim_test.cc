#include <filesystem>

#include "sim/channel.h"
#include "sim/event_queue.h"
#include "support/archive.h"
#include "support/files.h"
#include "support/text.h"
#include "tests/support/checks.h"

namespace pemsim {
namespace {

class Logger : public Process {
 public:
  Logger(EventQueue& queue, Phase phase, char name, std::string& log)
      : Process(queue, phase), name_(name), log_(log) {}

 private:
  void Run() override { log_ += name_ + std::to_string(now().count()) + " "; }

  char name_;
  std::string& log_;
};

TEST_CASE("events run by cycle, then phase, then order of creation, once for each process") {
  EventQueue queue;
  std::string log;
  Logger a(queue, Phase::kControl, 'a', log);
  Logger b(queue, Phase::kData, 'b', log);
  Logger c(queue, Phase::kData, 'c', log);
  Logger d(queue, Phase::kControl, 'd', log);
  d.WakeAt(Cycles(9));
  for (Logger* logger : {&a, &c, &b}) logger->WakeAt(Cycles(5));
  d.WakeAt(Cycles(2));
  d.WakeAt(Cycles(3));
  CHECK_FALSE(queue.RunUntil(Cycles(4)));
  CHECK(log == "d2 ");
  CHECK(queue.RunUntil(Cycles(5)));
  CHECK(log == "d2 b5 c5 a5 ");
}

TEST_CASE("a channel keeps fractions of a cycle, and gains nothing from being idle") {
  Channel channel;
  const Rate rate(100);
  for (int i = 0; i < 999; ++i) channel.Serve(Cycles(0), rate.TimeFor(Bytes(25)));
  CHECK(channel.Serve(Cycles(0), rate.TimeFor(Bytes(24))) == Cycles(250));
  CHECK(channel.Serve(Cycles(1000), rate.TimeFor(Bytes(150))) == Cycles(1002));
}

TEST_CASE("an archive restores nested values and refuses a cut one") {
  const std::vector<Location> before = {{Site{3}, "one"}, {Site{4}, std::string("t\0o", 3)}};
  std::string bytes;
  Pack(before, bytes);
  std::vector<Location> after;
  std::string_view whole = bytes;
  Unpack(whole, after);
  REQUIRE(after.size() == 2);
  CHECK(after[1].site == Site{4});
  CHECK(after[1].note == before[1].note);
  std::string_view cut = std::string_view(bytes).substr(0, bytes.size() - 1);
  CHECK_THROWS_AS(Unpack(cut, after), UserError);
}

TEST_CASE("text helpers") {
  CHECK(Grouped(-1234567) == "-1,234,567");
  CHECK(Grouped(999) == "999");
  CHECK(EditDistance("core_otsd_num", "CORE_ostd_num") == 1);
  CHECK(Nearest("blu", {"red", "blue", "green"}) == "blue");
  CHECK(ValidUtf8("a\xB2\xE2中") == "a\uFFFD\uFFFD中");
}

TEST_CASE("replacing a file does not follow a symbolic link") {
  const TemporaryDirectory folder;
  ReplaceFile(folder.path() / "victim", "kept");
  std::filesystem::create_symlink(folder.path() / "victim", folder.path() / "link");
  ReplaceFile(folder.path() / "link", "new");
  CHECK(ReadFile(folder.path() / "victim") == "kept");
  CHECK(ReadFile(folder.path() / "link") == "new");
  CHECK_CONTAINS(ErrorOf([&] { ReadFile(folder.path() / "absent"); }), "absent: No such file");
}

}  // namespace
}  // namespace pemsim
