// A cached program or result is never one that a run from nothing would not give.
#include <fmt/core.h>

#include <random>
#include <regex>
#include <set>

#include "tests/gate/project.h"

namespace pemsim {
namespace {

TEST_CASE("a kernel is compiled again when a header appears where one was looked for") {
  const Project project;
  project.Shell("mkdir first second; echo '#define ROUNDS 2' > second/tuning.h; cp " + SourceOf("job") +
                " .");
  const std::string run = "pemsim run -I first -I second job.asc";
  CHECK_CONTAINS(project.Shell(run), "result 2\n");
  const std::string built = project.Shell("stat -c '%i %y' cache/pemsim/*/job");
  project.Shell("touch job.asc; " + run);
  CHECK(project.Shell("stat -c '%i %y' cache/pemsim/*/job") == built);
  project.Write("first/tuning.h", "#define ROUNDS 3\n");
  CHECK_CONTAINS(project.Shell(run), "result 3\n");
}

TEST_CASE("a case is known already until anything that its commands used has changed") {
  struct Row {
    std::string keys;
    std::string edit;
  };
  const std::string wrong = "echo 9 > 'my data/golden'";
  for (const Row& row : std::vector<Row>{
           {"verify = '''cmp out.txt \\\n 'HERE/my data/golden'\necho done'''", wrong},
           {"setup = 'cp HERE/my*/g* .'\nverify = 'cmp out.txt golden'", wrong},
           {"setup = 'cat HERE/my*/* > all'\nverify = 'cmp out.txt all'", "echo 1 > 'my data/more'"},
           {"setup = 'ln -s HERE/link mine'\nverify = 'cmp out.txt mine/golden'", "ln -sfn other link"},
           {"verify = 'cd HERE/link && cmp $OLDPWD/out.txt ../link/golden'", wrong},
           {"verify = 'test ! -e HERE/veto'", "mkdir veto"},
           {"verify = 'test HERE/other/golden -ot HERE/link/golden'", "touch -d tomorrow other/golden"},
           {"args = 'rounds=@HERE/link/golden'\nexpect = 'result 8$'", wrong},
           {"verify = 'test -z \"${VETO:-}\"'", "echo export VETO=1 > environment"},
           {"verify = 'PATH=HERE/other:$PATH cmp out.txt out.txt'", "ln -s /bin/false other/cmp"},
           {"verify = 'HERE/script'", "ln -sf /bin/false interpreter"},
           {"verify = '/usr/bin/python3 -B HERE/verify.py'", "echo 'WANTED = 9' > reference.py"}}) {
    CAPTURE(row.keys);
    const Project project;
    project.Shell(
        R"(mkdir 'my data' other; echo 8 > 'my data/golden'; echo 9 > other/golden; ln -s 'my data' link
      touch -d yesterday other/golden; touch environment
      ln -s /bin/true interpreter; echo "#!$PWD/interpreter" > script; chmod +x script
      echo 'WANTED = 8' > reference.py
      echo 'import reference; assert int(open("out.txt").read()) == reference.WANTED' > verify.py
      mkdir cache suite.baselines)");
    project.WriteCase(row.keys);
    const std::string check = "source environment; pemsim check suite.toml";
    project.Shell(check + " --update");
    CHECK_CONTAINS(project.Shell(check), "1 known already");
    project.Shell(row.edit);
    CHECK_CONTAINS(project.Shell(check, 1), "wrong");
  }
}

TEST_CASE("a case that leaves a trace, or reads what is no file, runs every time") {
  for (const char* keys :
       {"setup = 'echo ran >> HERE/log'", "setup = 'exec 3<> HERE/pipe'",
        "setup = '/usr/bin/python3 -c \"import socket; socket.socket()\"'", "cache = false"}) {
    CAPTURE(keys);
    const Project project;
    project.WriteCase(keys);
    project.Shell("mkfifo pipe");
    project.Check(0, "--update");
    CHECK_CONTAINS(project.Check(0), "1 run in full");
  }
}

TEST_CASE("what a case compiles is cached within it, and counts for it") {
  const Project project;
  project.WriteCaller("main.c", "#include \"rounds.h\"", "4, ROUNDS, 0, 0");
  project.Write("second/rounds.h", "#define ROUNDS 8\n");
  project.Write(
      "inner.toml",
      "[[case]]\nprogram = 'main.c'\ninclude = ['first', 'second']\nexpect = 'result 8$'\nflags = '" +
          Builds() + "job.o'\n");
  project.Shell("pemsim check inner.toml --update; rm -r cache");
  project.WriteCase("setup = 'pemsim check HERE/inner.toml'");
  project.Check(0, "--update");
  CHECK(project.Shell("ls cache/pemsim/*/main | wc -l") == "1\n");
  project.Write("first/rounds.h", "#define ROUNDS 9\n");
  CHECK_CONTAINS(project.Check(1), "setup_error");
}

TEST_CASE("--no-cache neither reads the cache nor writes it") {
  const Project project;
  project.WriteCaller("main.c", "", "4, 8, 0, 0");
  project.WriteSuite("[[case]]\nprogram = 'main.c'\nflags = '" + Builds() + "job.o'");
  project.Check(0, "--update --no-cache");
  project.Shell("pemsim sweep --no-cache -A n=1,2 job rounds={n}");
  CHECK(!std::filesystem::exists(project.Path("cache")));
  project.Check(0);
  CHECK_CONTAINS(project.Check(0, "--no-cache"), "1 run in full");
}

TEST_CASE("a cache that is damaged or cannot be written only costs time") {
  const Project project;
  project.WriteCaller("main.c", "", "4, 8, 0, 0");
  project.WriteSuite("[[case]]\nprogram = 'main.c'\nflags = '" + Builds() + "job.o'");
  project.Check(0, "--update");
  project.Shell("truncate -s 100 cache/pemsim/*/main cache/pemsim/results/*");
  CHECK_CONTAINS(project.Check(0), "1 run in full");
  project.Shell("for folder in cache/pemsim/*; do rm -r $folder; touch $folder; done");
  CHECK_CONTAINS(project.Check(0), "1 run in full");
}

// Each takes a random digit as N. Together they reach every way in which the project below gets a number.
constexpr std::array kEdits = {"sed -i 's/Job([0-9]/Job(N/' main.c",
                               "echo '#define ROUNDS N' > last/rounds.h",
                               "echo '#define ROUNDS N' > first/rounds.h",
                               "echo '#define ROUNDS N' > rounds.h",
                               "rm -f rounds.h first/rounds.h",
                               "echo '#define EXTRA N' > path$((N % 2))/extra.h",
                               "rm -f path?/extra.h",
                               "echo export CPATH=$PWD/path$((N % 2)) > search",
                               "cp libraries/static$((N % 2)).a last/libstatic.a",
                               "cp libraries/static$((N % 2)).a first/libstatic.a",
                               "rm -f first/libstatic.a",
                               "cp -p libraries/shared$((N % 2)).so last/libshared.so",
                               "cp libraries/shared$((N % 2)).so first/libshared.so",
                               "rm -f first/libshared.so",
                               "echo N > data/rounds",
                               "echo N > outside/rounds; touch -d 2020-01-01 outside/rounds",
                               "ln -sfn $([ N -gt 5 ] && echo outside || echo data) link",
                               "echo N > outside/golden",
                               "cp data/rounds outside/golden",
                               "echo 'limit=N' > scripts/limit.sh",
                               "echo export BARRIERS=N > variables",
                               "touch main.c data/rounds last/*",
                               "true"};

TEST_CASE("after any edits, check with its caches agrees with check from nothing") {
  const Project project;
  project.WriteCaller("main.c", R"(#include <stdlib.h>
#include "rounds.h"
#if __has_include(<extra.h>)
#include <extra.h>
#else
#define EXTRA 0
#endif
int Static(void), Shared(void);)",
                      "4, ROUNDS + EXTRA + Static() + Shared(), atoi(getenv(\"BARRIERS\")), 0");
  project.Shell(R"(mkdir first last path0 path1 libraries data outside scripts; ln -s data link
    for n in 0 1; do
      echo "int Static(void) { return $n; }" | clang-19 -xc -fPIC -c - -o static.o; ar rc libraries/static$n.a static.o
      echo "int Shared(void) { return $n; }" | clang-19 -xc -fPIC -shared - -o libraries/shared$n.so
    done
    cp libraries/static0.a last/libstatic.a; cp libraries/shared0.so last/libshared.so
    echo '#define ROUNDS 5' > last/rounds.h; echo export BARRIERS=0 > variables; touch search
    for file in data/rounds outside/rounds outside/golden; do echo 5 > $file; done
    echo limit=7 > scripts/limit.sh; echo 'source ${0%/*}/limit.sh; test $(cat out.txt) -le $limit' > scripts/verify.sh)");
  project.WriteSuite(
      R"([defaults]
max_regression = 1000
[[case]]
program = 'main.c'
include = ['first', 'last']
flags = [')" +
      Builds() + R"(job.o', '-Lfirst', '-Llast', '-lstatic', '-lshared', '-Wl,-rpath,HERE/first:HERE/last']
[[case]]
name = 'inputs'
program = 'JOB'
inputs = 'data'
args = 'rounds=@data/rounds'
verify = 'bash scripts/verify.sh'
[[case]]
name = 'outside'
program = 'JOB'
args = 'rounds=@HERE/link/rounds'
verify = 'test $(cat out.txt) -ge $(cat HERE/outside/golden)'
matrix."DDR.min_read_latency" = [200, 300])");
  const std::string check = "source variables; source search; pemsim check suite.toml ";
  project.Shell(check + "--update");

  // For a longer or another run.
  const int steps = std::stoi(Environment("EDITS").value_or("46"));
  std::mt19937 random(std::stoul(Environment("SEED").value_or("14")));
  std::vector<std::string> deck;
  std::set<std::string> outcomes;
  int hits = 0;
  for (int step = 0; step < steps; ++step) {
    if (deck.empty()) deck.assign(kEdits.begin(), kEdits.end());
    std::swap(deck[random() % deck.size()], deck.back());
    std::string edit = deck.back();
    deck.pop_back();
    edit = std::regex_replace(edit, std::regex(R"(\bN\b)"), std::to_string(1 + random() % 9));
    CAPTURE(edit);
    project.Shell(edit);
    const Termination cached = project.Try(check + "--json cached.json");
    const Termination fresh = project.Try(
        fmt::format("export XDG_CACHE_HOME=$PWD/empty; rm -rf empty; {} --json fresh.json", check));
    REQUIRE(cached.exit_code == fresh.exit_code);
    REQUIRE(project.Read("cached.json") == project.Read("fresh.json"));
    outcomes.insert(project.Read("cached.json"));
    hits += cached.output.find("known already") != std::string::npos ? 1 : 0;
  }
  // Otherwise the two would agree for no good reason.
  CHECK(hits > steps / 2);
  CHECK(outcomes.size() > 12);
}

}  // namespace
}  // namespace pemsim
