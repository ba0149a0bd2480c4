// Whole programs of several streams: their times against closed forms, and their races.
#include <algorithm>
#include <sstream>

#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

std::string Source() { return Workspace::Data("tests/streams/programs/streams.asc"); }

const Workspace& Built() {
  static const Workspace kWorkspace;
  if (!std::filesystem::exists(kWorkspace.Path("streams")))
    kWorkspace.Build("tests/streams/programs/streams.asc", "streams");
  return kWorkspace;
}

// "streams.asc:12: ".
std::string Place(const std::string& mark) {
  const std::string text = ReadFile(Source());
  const size_t at = text.find("// @" + mark + "\n");
  REQUIRE(at != std::string::npos);
  return "streams.asc:" + std::to_string(1 + std::ranges::count(text.substr(0, at), '\n')) + ": ";
}

// In microseconds.
struct Times {
  explicit Times(const std::string& mode, const std::string& threads = "1") {
    const Termination ran =
        Built().Run({"./streams", mode}, {{"PEMSIM_THREADS", threads}, {"PEMSIM_CHECK", "off"}});
    std::istringstream text(ran.output);
    REQUIRE_MESSAGE((text >> alone >> idle >> first >> second), ran.output);
  }
  bool operator==(const Times&) const = default;

  double alone = 0;
  double idle = 0;
  double first = 0;
  double second = 0;
};

TEST_CASE("kernels on separate cores overlap, and events measure their own stream") {
  const Times times("one_core");
  CHECK(times.alone > 100);
  CHECK(times.idle == 0);
  CHECK(times.first == times.alone);
  CHECK(times.second == times.alone);
}

TEST_CASE("kernels that each need every core for a barrier take turns") {
  const Times times("all_cores");
  CHECK(times.first == times.alone);
  CHECK(times.second == Near(2 * times.alone, 0.02));
}

TEST_CASE("kernels that are bound by HBM share it, alike on any number of threads") {
  constexpr double kMicrosecondsForOne = 24.0 * (4 << 20) / (1800 * 0.816) / 1e3;
  const Times times("hbm");
  CHECK(times.alone == Near(kMicrosecondsForOne, 0.05));
  CHECK(times.first == Near(2 * kMicrosecondsForOne, 0.05));
  CHECK(times.second == Near(2 * kMicrosecondsForOne, 0.05));
  CHECK((times == Times("hbm", "3")));
}

TEST_CASE("copies take turns on the host's link") {
  constexpr double kMicrosecondsOnLink = (4 << 20) / 25e3;
  const Times times("link");
  CHECK(times.alone == Near(kMicrosecondsOnLink + 5, 1e-4));
  CHECK(times.second == Near(2 * kMicrosecondsOnLink + 5, 1e-4));
}

TEST_CASE("a poll that another stream answers is no hang, and one that none does is") {
  CHECK(Built().Expect(0, {"run", "--check=core", "./streams", "poll", "right"}).find("error") ==
        std::string::npos);
  CHECK_CONTAINS(Built().Expect(4, {"run", "./streams", "poll"}), "which nothing is left to change");
}

TEST_CASE("elapsed time needs a wait first") {
  CHECK_CONTAINS(Built().Expect(1, {"run", "./streams", "early_elapsed"}), "has not come to its event");
}

TEST_CASE("a report keeps the order of submission, and its trace has a track for each stream") {
  Built().Expect(0, {"run", "--json", "r.json", "--trace", "t.json", "./streams", "short_second"});
  const std::string json = Built().Read("r.json");
  CHECK(json.find("\"spin\"") < json.find("\"forward\""));
  for (const char* name : {"\"stream 1\"", "\"stream 2\"", "\"copy to device\""})
    CHECK_CONTAINS(Built().Read("t.json"), name);
}

TEST_CASE("races of streams and the host are errors on the host's line, and their twins are silent") {
  for (const std::string mode : {"no_event", "other_stream_awaited", "ended_by_luck", "refill", "free",
                                 "pinned_read", "pinned_refill", "round_trip", "shared_input"}) {
    CAPTURE(mode);
    CHECK_CONTAINS(Built().Expect(4, {"run", "./streams", mode}), Place(mode) + "error: ");
    CHECK(Built().Expect(0, {"run", "./streams", mode, "right"}).find("[race]") == std::string::npos);
    Built().Expect(0, {"run", "--check=core", "./streams", mode});
  }
}

TEST_CASE("a race between streams names both launches, and both kernels' lines") {
  const Termination ran = Built().Run({"./streams", "no_event"});
  CHECK_FALSE(ran.ok());
  for (const char* mark : {"no_event", "first", "reads", "writes"}) CHECK_CONTAINS(ran.output, Place(mark));
  CHECK_CONTAINS(ran.output, "aclrtStreamWaitEvent");
}

}  // namespace
}  // namespace pemsim
