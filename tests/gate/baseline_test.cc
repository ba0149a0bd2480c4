// What a baseline knows besides cycles, and what --base compares with.
#include "tests/gate/project.h"

namespace pemsim {
namespace {

// Its program is main.c, which takes its numbers from shape.h and from macros.
class Sources : public Project {
 public:
  Sources() {
    WriteCaller("main.c", "#include <shape.h>\n#ifndef ROUNDS\n#define ROUNDS 8\n#endif",
                "TILES, ROUNDS, BARRIERS, MOOD");
    Shape(16, 10);
    Set("");
  }

  void Shape(int tiles, int barriers, int mood = 0) const {
    Write("include/shape.h", "#define TILES " + std::to_string(tiles) + "\n#define BARRIERS " +
                                 std::to_string(barriers) + "\n#define MOOD " + std::to_string(mood) + "\n");
  }

  void Set(const std::string& keys, const std::string& top = "") const {
    WriteSuite(top + "\n[defaults]\nprogram = 'main.c'\nflags = '" + Builds() + "job.o'\n[[case]]\n" +
               (keys.find("include") == std::string::npos ? "include = 'include'\n" : "") + keys);
  }
};

TEST_CASE("less work is no gain, and hides no loss") {
  const Sources project;
  project.Set("defines.ROUNDS = 8");
  project.Check(0, "--update");
  project.Commit();
  for (const char* against : {"", "--base HEAD"}) {
    project.Shape(8, 60);
    CHECK_CONTAINS(project.Check(2, against), "data_bytes of work 65,536 -> 32,768");
    project.Shape(16, 12);
    project.Set("defines.ROUNDS = 2");
    CHECK_CONTAINS(project.Check(2, against),
                   "it has define ROUNDS=2 where its baseline has define ROUNDS=8");
    project.Set("defines.ROUNDS = 2\ntunables = 'ROUNDS'");
    CHECK_CONTAINS(project.Check(0, against), "Unless that is an optimisation");
    project.Shape(16, 10);
    project.Set("defines = { ROUNDS = 8, UNUSED = 1 }");
    project.Check(0, against);
  }
}

TEST_CASE("an input, a variable or a setup that gives less work is another workload") {
  for (const auto& [keys, edit] : std::vector<std::pair<std::string, std::string>>{
           {"inputs = 'data'\nargs = 'rounds=@data/rounds'", "echo 4 > data/rounds"},
           {"setup = 'echo 8 > rounds'\nargs = 'rounds=@rounds'", "sed -i 's/echo 8/echo 4/' suite.toml"},
           {"setup = 'sh make.sh'\nargs = 'rounds=@rounds'", "echo 'echo 4 > rounds' > make.sh"},
           {"env.N = 8\nsetup = 'echo $N > rounds'\nargs = 'rounds=@rounds'",
            "sed -i 's/N = 8/N = 4/' suite.toml"}}) {
    const Project project;
    project.Shell("mkdir data; echo 8 > data/rounds; echo 'echo 8 > rounds' > make.sh");
    project.WriteCase(keys);
    project.Check(0, "--update");
    project.Shell("touch data/README");
    project.Check(0);
    project.Shell(edit);
    CHECK_CONTAINS(project.Check(2), "other_workload");
  }
}

TEST_CASE("a gain says to update, an empty shard is no pass, and nor is a program older than its source") {
  const Sources project;
  project.Check(0, "--update");
  project.Shape(16, 0);
  CHECK_CONTAINS(project.Check(0), "faster than its baseline. Run with --update");
  CHECK_CONTAINS(project.Check(2, "--shard 2/2"), "has no case");
  project.Shell("cp " + SourceOf("job") + " .; touch tuning.h; pemsim cc -g job.asc -o prebuilt");
  project.WriteSuite("[[case]]\nprogram = 'prebuilt'");
  project.Check(0, "--update");
  project.Write("tuning.h", "#define BARRIERS 100\n");
  CHECK_CONTAINS(project.Check(2), "tuning.h has changed since the program was built");
}

TEST_CASE("a warning is in every output, and fails unless the baseline has it or the case allows it") {
  const Sources project;
  project.Check(0, "--update");
  project.Shape(16, 10, 2);
  CHECK_CONTAINS(project.Check(4), "new_warning");
  project.Check(0,
                "--max-regression 5 --allow unconsumed_flag@programs/job.asc:" + LineWith("job", "@warning"));
  project.Check(4, "--max-regression 5 --allow unconsumed_flag@job.asc:1");
  project.Check(0, "--update");
  CHECK_CONTAINS(project.Check(0, "--json 1 --markdown 2 --junit 3 --github-benchmark 4 --bencher 5"),
                 "unconsumed_flag at job.asc:");
  for (const char* output : {"1", "2", "3", "4"}) CHECK_CONTAINS(project.Read(output), "unconsumed");
  CHECK_CONTAINS(project.Read("5"), R"("warnings":{"value":1})");
  CHECK_CONTAINS(project.Check(4, "--werror"), "fault");
  project.Set("werror = true");
  project.Check(4);
  project.Set("werror = true\nallow = ['unconsumed_flag']");
  project.Check(0);
  project.Set("");
  project.Shape(16, 10, 3);
  CHECK_CONTAINS(project.Check(4), "new_warning");
}

TEST_CASE("--werror and --allow decide the status of a run") {
  const Project project;
  project.Shell("pemsim run job mood=2");
  project.Shell("pemsim run --werror --json out.json job mood=2", 4);
  CHECK_CONTAINS(project.Read("out.json"), R"("severity":"error")");
  project.Shell("pemsim run --werror --allow unconsumed_flag job mood=2");
  CHECK_CONTAINS(
      project.Shell("pemsim run -o saved --allow race@job.asc:" + LineWith("job", "@race") + " job mood=1"),
      "allowed:");
  CHECK_CONTAINS(project.Shell("pemsim report saved --json -"), R"("allowed":true)");
  CHECK_CONTAINS(
      project.Shell("pemsim run --allow race@other.asc:" + LineWith("job", "@race") + " job mood=1", 4),
      "fits no finding");
  CHECK_CONTAINS(project.Shell("pemsim run --allow out_of_bounds job mood=6", 4), "cannot be allowed");
  CHECK_CONTAINS(project.Shell("pemsim run --allow rase job", 2), "did you mean race?");
}

TEST_CASE("--base measures the revision's code, or says that it cannot") {
  const Sources project;
  const auto check_slowed = [&](const std::string& keys, const std::string& top, int status) {
    project.Shape(16, 10);
    project.Set(keys, top);
    project.Commit();
    project.Shape(16, 60);
    return project.Check(status, "--base HEAD");
  };
  check_slowed("include = 'HERE/include'", "", 3);
  check_slowed("program = 'HERE/main.c'", "", 3);
  project.Write("build.sh", "cp " + project.Path("include/shape.h") + " copied\n");
  CHECK_CONTAINS(check_slowed("include = 'copied'", "build = ['mkdir -p copied', 'sh build.sh']", 2),
                 "from the working tree");
  project.Shell("rm -r copied; ln -s $PWD/include link");
  CHECK_CONTAINS(check_slowed("include = 'link'", "", 2), "from the working tree");

  project.Shell("cp $BUILDS/job prebuilt; echo prebuilt >> .git/info/exclude");
  for (const auto& [program, reason] :
       {std::pair("HERE/prebuilt", "from the working tree"), {"JOB", "does not come from the repository"}}) {
    project.WriteSuite(std::string("[[case]]\nprogram = '") + program + "'");
    project.Commit();
    CHECK_CONTAINS(project.Check(2, "--base HEAD"), "is the working tree itself");
    project.Shell("echo >> main.c");
    CHECK_CONTAINS(project.Check(2, "--base HEAD"), reason);
  }
}

TEST_CASE("--base shares an input that is not in git, and is cached") {
  const Sources project;
  project.Set("inputs = 'data/large.bin'\nverify = 'test -s data/large.bin'");
  project.Commit();
  project.Shell("mkdir data; echo 1 > data/large.bin; echo >> main.c");
  project.Check(0, "--base HEAD");
  CHECK_CONTAINS(project.Check(0, "--base HEAD"), "(2 known already)");
}

TEST_CASE("a renamed case or kernel keeps its baseline once the suite says so") {
  const Project project;
  const std::string source = "[[case]]\nprogram = 'job.asc'\n";
  project.Shell("cp " + SourceOf("job") + " .");
  project.WriteSuite(source + "[[case]]\nname = 'spare'\nprogram = 'job.asc'");
  project.Check(0, "--update");
  project.Commit();
  project.Write("tuning.h", "#define KERNEL labour\n#define BARRIERS 20\n");
  for (const std::string against : {"", "--base HEAD"}) {
    project.WriteSuite("removed = ['spare']\n" + source);
    CHECK_CONTAINS(project.Check(1, against), "[renamed]");
    project.WriteSuite("removed = ['spare']\nrenamed = { work = 'labour', job = 'task' }\n" + source +
                       "name = 'task'");
    CHECK_CONTAINS(project.Check(3, against), "1 of 1 case failed");
    project.Check(0, against + " --max-regression 100");
  }
}

TEST_CASE("the suite, baseline and report of release 0.1.0 open") {
  const Project project;
  project.Shell("cp -rL --no-preserve=mode " + std::filesystem::absolute("tests/gate/released/.").string() +
                " .; cp " + SourceOf("job") + " .");
  // A later timing model refuses to compare, once it has read the file.
  const std::string output = project.Try("pemsim check suite.toml").output;
  CHECK_MESSAGE((output.find("+0.00%") != std::string::npos ||
                 output.find("from timing model 2,") != std::string::npos),
                output);
  CHECK_CONTAINS(project.Shell("pemsim report format2.pemrep --json -"),
                 R"("kind":"unconsumed_flag","severity":"warning")");
}

}  // namespace
}  // namespace pemsim
