// `pemsim diff` and `pemsim check`.
#include <algorithm>

#include "tests/experiments/programs.h"

namespace pemsim {
namespace {

// A suite of one case, whose baseline has been accepted.
class Gated : public Workspace {
 public:
  Gated() {
    Set("");
    Expect(0, Words("check suite.toml --update"));
  }

  void Set(const std::string& keys) const {
    Write("suite.toml", "[[case]]\nname = 'one'\nprogram = '" + Program("scale") + "'\n" + keys + "\n");
  }

  void CheckFails(const std::string& keys, int status, const std::string& result,
                  const std::string& reason) const {
    Set(keys);
    const std::string output = Expect(status, Words("check suite.toml --json out.json"));
    CHECK_CONTAINS(Read("out.json"), "\"result\":\"" + result + "\"");
    CHECK_CONTAINS(output, reason);
    CHECK_CONTAINS(output, "To reproduce: pemsim check suite.toml");
  }
};

std::string Edited(const std::string& text, const std::string& from, const std::string& to) {
  REQUIRE(text.find(from) != std::string::npos);
  return ReplacedAll(text, from, to);
}

double PercentIn(const std::string& output) { return std::stod(output.substr(output.find("(+") + 2)); }

TEST_CASE("an edit that costs 2% fails a 1% gate on its line, comments pass, and a fast wrong kernel fails") {
  const Workspace workspace;
  const std::string original = ReadFile(SourceOf("scale"));
  const std::string line = "AscendC::Muls(x, x, 2.F, tile);";
  const std::string comments = "// One.\n// Two.\n// Three.\n    ";
  const auto number = 4 + std::ranges::count(original.substr(0, original.find(line)), '\n');
  const auto git = [&](const std::string& words) {
    REQUIRE(workspace.Run(Words("git -c user.name=test -c user.email=test@example.org " + words)).ok());
  };
  workspace.Write("suite.toml",
                  "[[case]]\nprogram = 'scale.asc'\nexpect = 'verdict: right'\nmax_regression = 1\n");
  workspace.Write("scale.asc", original);
  git("init");
  git("add suite.toml scale.asc");
  git("commit -m first");
  workspace.Expect(0, Words("check suite.toml --update"));
  workspace.Expect(0, Words("run -o base scale.asc"));

  workspace.Write("scale.asc", Edited(original, line, comments + line));
  CHECK_CONTAINS(workspace.Expect(0, Words("check suite.toml")), "+0.00%");
  workspace.Expect(0, Words("run -o moved scale.asc"));
  const std::string same = workspace.Expect(0, Words("diff --max-regression 0 base moved"));
  CHECK_CONTAINS(same, "unchanged");
  CHECK(same.find("scale.asc") == std::string::npos);

  workspace.Write("scale.asc", Edited(original, line, comments + line + " AscendC::Abs(x, x, tile);"));
  const std::string slower = workspace.Expect(3, Words("check suite.toml"));
  CHECK(PercentIn(slower) > 1);
  CHECK(PercentIn(slower) < 3.5);
  workspace.Expect(0, Words("run -o slower scale.asc"));
  const std::string diff = workspace.Expect(3, Words("diff --max-regression 1 base slower"));
  for (const std::string& output :
       {slower, diff, workspace.Expect(3, Words("check suite.toml --base HEAD"))}) {
    CHECK_CONTAINS(output.substr(output.find("  scale.asc:"), 20),
                   "scale.asc:" + std::to_string(number) + " ");
    CHECK_CONTAINS(output, "vector VECTOR +");
  }
  workspace.Expect(0, Words("diff --max-regression 5 base slower"));
  workspace.Expect(0, Words("diff --max-regression 1 slower base"));

  workspace.Write("scale.asc", Edited(original, line, ""));
  CHECK_CONTAINS(workspace.Expect(1, Words("check suite.toml")), "no line of the output matches");
  workspace.Expect(1, Words("check suite.toml --update"));
  CHECK_CONTAINS(workspace.Expect(2, Words("check suite.toml --base nowhere")), "no such commit");
}

TEST_CASE("no false green: each way of not running well has its own reason") {
  const Gated gate;
  gate.CheckFails("args = 'wrong'\nexpect = 'right$'", 1, "wrong", "no line of the output matches");
  gate.CheckFails("args = 'wrong'\nreject = 'mismatch'", 1, "wrong", "verdict: mismatch");
  gate.CheckFails("verify = 'test -f output.bin'", 1, "wrong", "the verify command");
  gate.CheckFails("args = 'failing'", 1, "failed", "status 1");
  gate.CheckFails("args = 'racy'", 4, "fault", "race at scale.asc:");
  gate.CheckFails("args = 'absent'", 1, "no_launch", "launched no kernel");
  gate.CheckFails("kernel = 'other'", 1, "no_launch", "no kernel that matches other");
  gate.CheckFails("args = 'idle'", 1, "idle", "moves no data");
  gate.CheckFails("max_cycles = 100", 5, "budget", "100 cycles");
  gate.CheckFails("setup = 'sleep 20'\ntimeout = 1", 5, "timeout", "after 1 second");
  gate.CheckFails("setup = 'false'", 1, "setup_error", "the setup command");
  gate.CheckFails("inputs = 'absent.bin'", 1, "setup_error", "absent.bin does not exist");
  gate.CheckFails("set = 'DDR.nonsense=1'", 2, "bad_config", "nonsense");
  gate.CheckFails("limits.cycles.max = 100", 3, "over_limit", "above the limit of 100");
  gate.Write("suite.toml", "[[case]]\nname = 'one'\nprogram = './absent'\n");
  CHECK_CONTAINS(gate.Expect(2, Words("check suite.toml")), "build_error");
}

TEST_CASE("no false green: a baseline that is missing, orphaned or from elsewhere") {
  const Gated gate;
  gate.CheckFails("soc = 'Ascend910B4'", 2, "other_config", "another chip config");
  gate.CheckFails("args = ['fine', 1]", 2, "other_workload", "fine 1");
  gate.CheckFails("matrix.soc = ['Ascend910B1']", 2, "no_baseline", "there is no baseline");
  gate.CheckFails("matrix.soc = ['Ascend910B1']", 2, "missing_case", "is not in the suite");
  const std::string path = "suite.baselines/one.toml";
  const std::string baseline = gate.Read(path);
  gate.Write(path, Edited(baseline, "model_version = ", "model_version = 99"));
  gate.CheckFails("", 2, "other_model", "from timing model 99");
  gate.Write(path, Edited(baseline, "launches = 1", "launches = 2"));
  gate.CheckFails("", 1, "no_launch", "2 times in its baseline");
  gate.Write(path, "<<<<<<< HEAD\n" + baseline);
  gate.CheckFails("", 2, "no_baseline", "one.toml:1");
  gate.Expect(0, Words("check suite.toml --update"));
  CHECK(gate.Read(path) == baseline);
}

TEST_CASE("a baseline of format 1 still opens") {
  const Gated gate;
  gate.Write("suite.baselines/one.toml", R"(pemsim_baseline = 1
case = "one"
commit = ""
config_hash = "0123456789abcdef"
model_version = 0
soc = "Ascend910B1"
workload = ""
metrics."cycles" = 9000

[[kernel]]
name = "scale"
launches = 1
metrics."cycles" = 9000
pipes."vector VECTOR" = 3000
waits."barrier" = 4000
lines = [["scale.asc", 150, 0, "AscendC::Muls(x, x, 2.F, tile);"]]
)");
  gate.CheckFails("", 2, "other_model", "from timing model 0");
}

TEST_CASE("cases are cached while their program, inputs and config are unchanged") {
  const Gated gate;
  gate.Write("input.txt", "good");
  gate.Set("inputs = 'input.txt'\nverify = 'grep -q good input.txt'");
  CHECK_CONTAINS(gate.Expect(0, Words("check suite.toml")), "1 run in full");
  CHECK_CONTAINS(gate.Expect(0, Words("check suite.toml")), "1 known already");
  CHECK_CONTAINS(gate.Expect(0, Words("check suite.toml --no-cache")), "1 run in full");
  gate.Write("input.txt", "poor");
  gate.Expect(1, Words("check suite.toml"));
}

TEST_CASE("a matrix runs each cell in its own folder, and shards cover it once") {
  const Gated gate;
  gate.Set(
      "args = ['fine', '{n}']\nsetup = 'mkdir output'\nmatrix = { n = [1, 2, 3], soc = ['Ascend910B1', "
      "'Ascend910B4'] }");
  CHECK_CONTAINS(gate.Expect(0, Words("check suite.toml --update")), "6 cases passed");
  std::string shards;
  for (const std::string shard : {"1/4", "2/4", "3/4", "4/4"})
    shards += gate.Expect(0, Words("check suite.toml --github-benchmark - --shard " + shard));
  CHECK(std::ranges::count(shards, '{') == 6);
  for (const char* cell : {"n=1,soc=Ascend910B1", "n=1,soc=Ascend910B4", "n=2,soc=Ascend910B1",
                           "n=2,soc=Ascend910B4", "n=3,soc=Ascend910B4"})
    CHECK_CONTAINS(shards, cell);
  CHECK_CONTAINS(gate.Expect(0, Words("check suite.toml --only one[n=2,soc=Ascend910B4]")), "1 case passed");
}

TEST_CASE("limits hold any metric, and every export keeps a case's name as text") {
  const Workspace workspace;
  workspace.Write("suite.toml", "[[case]]\nname = '<b>|x'\nprogram = '" + Program("scale") +
                                    "'\nlimits.l2_misses = { max_regression = '5%' }\n");
  workspace.Expect(0, Words("check suite.toml --update"));
  const std::string path = "suite.baselines/%3Cb%3E%7Cx.toml";
  workspace.Write(path, Edited(workspace.Read(path), "\"l2_misses\" = 64", "\"l2_misses\" = 32"));
  CHECK_CONTAINS(workspace.Expect(3, Words("check suite.toml --markdown md --junit xml --bencher bmf")),
                 "l2_misses 32 -> 64 (+100.00%); the limit is 5%");
  CHECK_CONTAINS(workspace.Read("md"), "| &lt;b&gt;&#124;x |");
  CHECK_CONTAINS(workspace.Read("xml"), R"(name="&lt;b&gt;|x")");
  CHECK_CONTAINS(workspace.Read("xml"), R"(<failure type="slower")");
  CHECK_CONTAINS(workspace.Read("bmf"), R"("l2-misses":{"value":64})");
}

TEST_CASE("a bad suite is refused on its line") {
  const Gated gate;
  for (const auto& [keys, message] :
       std::map<std::string, std::string>{{"expcet = 'x'", "did you mean expect?"},
                                          {"max_regression = -1", "a number from 0 up"},
                                          {"limits.cycels.max = 1", "cycles"},
                                          {"expect = '('", "suite.toml:4"},
                                          {"matrix.n = [1]", "has no {n}"},
                                          {"directory = '../up'", "a folder within"}}) {
    gate.Set(keys);
    CHECK_CONTAINS(gate.Expect(2, Words("check suite.toml")), message);
  }
}

}  // namespace
}  // namespace pemsim
