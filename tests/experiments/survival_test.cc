// Sweeps and checks on a Dask cluster, and with a process killed midway.

#include "tests/experiments/programs.h"

namespace pemsim {
namespace {

TEST_CASE("a killed sweep resumes without repeating or losing a point") {
  const Workspace workspace;
  // The setup command's parent is the sweep. It is killed once, as the fourth point starts.
  const std::string setup =
      "if [ {n} = 4 ] && mkdir " + workspace.Path("killed") + "; then kill -KILL $PPID; fi";
  Command sweep{Words("sweep -j1 -A n=1..6 --csv points.csv --setup")};
  sweep.Add({setup}).Add(Words("SCALE fine {n}"));
  const std::map<std::string, std::string> environment = {{"TMPDIR", workspace.Path("")}};
  CHECK(workspace.Pemsim(sweep.arguments, environment).signal == 9);
  CHECK_CONTAINS(workspace.Pemsim(sweep.arguments, environment).output, "3 run in full, 3 known already");
  CHECK(workspace.Read("points.csv") == workspace.Expect(0, Words("sweep -A n=1..6 --csv - SCALE fine {n}")));
}

TEST_CASE("a Dask cluster gives the local results, also when a worker is killed midway") {
  const Workspace workspace;
  workspace.Write("input.txt", "it travelled");
  // The fifth case kills the worker that runs it, which is the parent of its pemsim, if it is on the cluster.
  workspace.Write("suite.toml",
                  "[[case]]\nprogram = '" + Program("scale") + "'\nargs = ['{mood}', '{n}']\n" + R"(
inputs = 'input.txt'
verify = 'grep -q travelled input.txt'
setup = '''if [ {n} = 5 ] && [ "$ONCE" ] && mkdir "$ONCE"; then kill -KILL $(cut -d' ' -f4 /proc/$PPID/stat); fi'''
matrix = { mood = ['fine', 'racy'], n = [1, 2, 3, 4, 5, 6] }
)");
  workspace.Expect(4, Words("check suite.toml --no-cache --update"));
  workspace.Expect(4, Words("check suite.toml --no-cache --json local.json"));
  const Termination remote =
      workspace.Pemsim(Words("check suite.toml --no-cache --json remote.json --scheduler local"),
                       {{"ONCE", workspace.Path("killed")}});
  CHECK_MESSAGE(remote.exit_code == 4, remote.output);
  CHECK(std::filesystem::exists(workspace.Path("killed")));
  CHECK(workspace.Read("remote.json") == workspace.Read("local.json"));

  const std::string points = "-P DDR.min_read_latency=100..400+10 --no-cache SCALE";
  workspace.Expect(0, Words("sweep --csv local.csv " + points));
  workspace.Expect(0, Words("sweep --csv remote.csv --scheduler local " + points));
  CHECK(workspace.Read("remote.csv") == workspace.Read("local.csv"));
}

}  // namespace
}  // namespace pemsim
