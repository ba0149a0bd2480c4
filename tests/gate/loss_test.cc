// Nothing is lost with status 0, and no output takes the place of an input.
#include "tests/gate/project.h"

namespace pemsim {
namespace {

TEST_CASE("an output that cannot be written is an error, and the others still go out") {
  const Project project;
  project.WriteCase("");
  project.Shell("pemsim run -o saved job; pemsim check suite.toml --update");
  for (const std::string command : {"report saved --csv --page raw", "diff saved saved", "run job",
                                    "check suite.toml", "sweep job", "config list", "--version"})
    CHECK_CONTAINS(project.Shell("pemsim " + command + " > /dev/full", 2), "cannot write to standard output");
  const std::string output = project.Shell("pemsim run --json /dev/full --html page.html job mood=1", 4);
  CHECK_CONTAINS(output, "cannot write /dev/full");
  CHECK_CONTAINS(output, "[race]");
  CHECK_CONTAINS(project.Read("page.html"), "<html");
  CHECK_CONTAINS(project.Shell("pemsim check suite.toml --junit /dev/full", 2), "1 case passed");
  CHECK_CONTAINS(project.Shell("ulimit -f 20; pemsim report saved --html large.html", 2), "File too large");
  project.Shell("test -z \"$(ls | grep large)\"");
}

TEST_CASE("a launch that never ran, or was not recorded, is an error") {
  const Project project;
  CHECK_CONTAINS(project.Shell("pemsim run job mood=4", 1), "ended before they had run");
  project.WriteSuite("[[case]]\nprogram = 'sh'\nargs = ['-c', 'job; job mood=4']");
  CHECK_CONTAINS(project.Check(1, "--update"), "lacks 1 of the 2 launches");
  CHECK_CONTAINS(project.Shell("pemsim run sh -c 'job; (trap \"\" XFSZ; ulimit -f 1; job); true'", 1),
                 "could not record it");
}

TEST_CASE("launches in the background are waited for") {
  const Project project;
  project.Shell("pemsim run job mood=5", 4);
  project.Shell("pemsim run sh -c '(sleep 0.2; job mood=1) > /dev/null 2>&1 &'", 4);
  project.WriteSuite("[[case]]\nprogram = 'sh'\nargs = ['-c', 'job; job mood=5 > /dev/null 2>&1']");
  project.Check(4, "--update");
}

TEST_CASE("no output overwrites a program, a source or another input") {
  const Project project;
  project.WriteCaller("main.c", "#include \"table.def\"", "4, 8, 0, 0");
  project.WriteSuite("[[case]]\nprogram = 'main.c'\ninputs = 'golden'\nflags = '" + Builds() + "job.o'");
  project.Shell(
      "cp $BUILDS/job mine; ln -s mine link; touch table.def golden chip.toml k.cpp; pemsim run -o saved "
      "job");
  const std::string state = "cksum mine main.c table.def golden chip.toml k.cpp suite.toml saved.pemrep";
  const std::string before = project.Shell(state);
  for (const std::string command :
       {"run --json mine ./mine", "run --trace link job", "run --html k.cpp job",
        "run --pem-config chip.toml --log-file chip.toml job", "check suite.toml --json suite.toml",
        "check suite.toml --junit table.def", "check suite.toml --markdown golden", "sweep --csv mine job",
        "whatif --json main.c job", "diff --json saved.pemrep saved saved",
        "calibrate --no-fit --plot mine job=1", "cc main.c $BUILDS/job.o -o table.def",
        "cc main.c $BUILDS/job.o -o k.cpp"})
    CHECK_CONTAINS(project.Shell("pemsim " + command, 2), "overwrite");
  CHECK(project.Shell(state) == before);
}

TEST_CASE("an output goes through a link, and follows the umask") {
  const Project project;
  project.Shell("ln -s real.json link.json; umask 077; pemsim run --json link.json job; test -L link.json");
  CHECK(project.Shell("stat -c %a real.json") == "600\n");
}

TEST_CASE("limits come before the work, and numbers may have exponents") {
  const Project project;
  CHECK_CONTAINS(
      project.Shell("truncate -s 3G huge.toml; ulimit -d 200000; pemsim config validate huge.toml", 2),
      "16 MiB");
  project.Write("deep.toml", "[a" + ReplacedAll(std::string(100'000, '.'), ".", ".a") + "]\n");
  CHECK_CONTAINS(project.Shell("pemsim config validate deep.toml", 2), "deep.toml:1");
  project.Shell("pemsim run --max-cycles 4e9 job");
  CHECK_CONTAINS(project.Shell("pemsim run --max-cycles 1e2 job", 5), "100 cycles");
  CHECK_CONTAINS(project.Shell("pemsim run --max-cycles 1.5 job", 2), "not a whole number");
}

TEST_CASE("a card's profile is read as a spreadsheet saves it, or refused on its line") {
  const Project project;
  const auto calibrate = [&](const std::string& text, int status) {
    project.Write("profile.csv", text);
    return project.Shell("pemsim calibrate --no-fit job=profile.csv", status);
  };
  for (const char* text : {"Op Name,Task Duration(us)\nwork,\"1,250.5\"\nwork,\"1,100.5\"\nwork,990.75\n",
                           "Op Name;Task Duration(us)\r\nwork;1.250,5\r\nwork;1100,5\r\nwork;990,75\r\n;\r\n",
                           "\xEF\xBB\xBFProfile of Monday\r\rOp Name\tTask Duration (us)\rwork\t1 100.5\r"})
    CHECK_CONTAINS(calibrate(text, 0), "1100.5");
  for (const char* row : {"work,fast", "work,", "work,1,100.5", "work,\"1,100\""})
    CHECK_CONTAINS(calibrate(std::string("Op Name,Task Duration(us)\nwork,990\n") + row + "\n", 2),
                   "profile.csv:3");
}

TEST_CASE("a JSON file's mistake has its line") {
  const Project project;
  project.Write("case.json", "\xEF\xBB\xBF{\n\"mode\": \"ca\",\n\"kernel_name\" \"x\"\n}\n");
  CHECK_CONTAINS(project.Shell("pemsim msprof op simulator --config=case.json", 255), "case.json:3");
}

}  // namespace
}  // namespace pemsim
