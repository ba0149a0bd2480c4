// Choosing launches and what is printed, the progress line, and Ctrl-C.
#include <algorithm>

#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {
namespace {

const Workspace& Built() {
  static const Workspace workspace;
  static const std::string output =
      workspace.Expect(0, {"cc", "-g", Workspace::Data("tests/e2e/programs/launches.asc"), "-o", "launches"});
  return workspace;
}

// The launches that were profiled, as kernel and block_dim.
std::string Chosen(const std::vector<std::string>& arguments, const std::string& last = "./launches") {
  const Command command{
      {last == "./launches" ? "run" : "report", "--csv", "--page=raw", "--metrics=block_dim"}};
  const std::string output = Built().Expect(0, Command(command).Add(arguments).Add({last}).arguments);
  std::vector<std::string> launches;
  for (const std::string_view line : Split(output, '\n'))
    launches.emplace_back(line.substr(line.find(',') + 1));
  return Join({launches.begin() + 1, launches.end()}, " ");
}

TEST_CASE("-k, -s and -c choose launches, in a run and in a saved report, and the others still run") {
  CHECK(Chosen({"-o", "all", "-f"}) == "first,1 second,2 first,3 second,4 first,5");
  for (const std::string last : {"./launches", "all"}) {
    CHECK(Chosen({"-k", "^f"}, last) == "first,1 first,3 first,5");
    CHECK(Chosen({"-k", "first", "-s", "1", "-c", "1"}, last) == "first,3");
    CHECK(Chosen({"--launch-skip-before-match=2", "-k", "sec"}, last) == "second,4");
  }
  CHECK_CONTAINS(Built().Expect(2, {"run", "-k", "third", "./launches"}),
                 "the program launched first, second");
  CHECK_CONTAINS(Built().Expect(2, {"run", "-k", "((", "./launches"}), "((");
}

TEST_CASE("sets, sections and metrics can be listed and chosen, and a wrong name is refused before the run") {
  const Workspace& workspace = Built();
  CHECK_CONTAINS(workspace.Expect(0, {"run", "--list-sets"}), "roofline");
  CHECK_CONTAINS(workspace.Expect(0, {"run", "--list-sections"}), "CriticalPath");
  CHECK_CONTAINS(workspace.Expect(0, {"report", "--query-metrics", "--csv"}), "\nduration_us,us,");
  const std::string sections =
      workspace.Expect(0, {"run", "-c1", "--section", "topdown", "--set", "roofline", "./launches"});
  CHECK_CONTAINS(sections, "TopDown");
  CHECK_CONTAINS(sections, "Roofline");
  CHECK(sections.find("BufferMap") == std::string::npos);
  CHECK_CONTAINS(workspace.Expect(0, {"run", "--page=kernels", "--csv", "./launches"}), "\nfirst,");
  CHECK_CONTAINS(workspace.Expect(2, {"run", "--metrics", "l2_hit", "./absent"}), "did you mean l2_hits?");
  CHECK_CONTAINS(workspace.Expect(2, {"run", "--section", "Rooflin_", "./absent"}), "did you mean Roofline?");
}

TEST_CASE("a source line that a spreadsheet would take for a formula stays text") {
  const std::string csv = Built().Expect(0, {"run", "--page=source", "--csv", "./launches"});
  CHECK_CONTAINS(csv, ",\"'++counts[0];");
}

TEST_CASE("a terminal shows progress, and Ctrl-C keeps what ran") {
  const Workspace& workspace = Built();
  // The keystroke is sent once the progress line has appeared.
  const char* session = R"(
    { until grep -qs 'block done' screen; do sleep 0.1; done; printf '\003'; until grep -qs 'interrupted;' screen; do sleep 0.1; done; } |
      timeout 200 script -qefc 'exec "$PEMSIM" run -o partial ./launches forever' screen)";
  const Termination ended =
      workspace.Run({"timeout", "240", "sh", "-c", session},
                    {{"PEMSIM", Workspace::Home() / "bin/pemsim"}, {"TERM", "xterm"}, {"SHELL", "/bin/sh"}});
  CHECK(ended.exit_code == 1);
  CHECK_CONTAINS(ended.output, "launch 5 (second)");
  CHECK_CONTAINS(workspace.Expect(0, {"report", "partial", "--launch=5"}), "interrupted after");
  CHECK(Chosen({}, "partial") == "first,1 second,2 first,3 second,4 first,5 second,1");
}

}  // namespace
}  // namespace pemsim
