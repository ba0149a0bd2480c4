// The shell commands of a suite: how they fail, and what placeholders become in them.
#include "tests/gate/project.h"

namespace pemsim {
namespace {

TEST_CASE("a command fails at its first failing line, step or part of a pipe") {
  const Project project;
  for (const char* script : {"'''\nfalse\necho fine'''", "'false | cat'", "['false && true', 'true']",
                             "['! true', 'true']", "['false; true', 'true']"}) {
    CAPTURE(script);
    project.WriteCase(std::string("verify = ") + script);
    CHECK_CONTAINS(project.Check(1, "--update"), "the verify command exited");
    project.WriteCase(std::string("setup = ") + script);
    CHECK_CONTAINS(project.Check(1, "--update"), "the setup command exited");
    project.WriteSuite(std::string("build = ") + script + "\n[[case]]\nprogram = 'JOB'");
    CHECK_CONTAINS(project.Check(2, "--update"), "the build command");
  }
  project.WriteCase("verify = ['mkdir a # first', 'cd a', 'test -f ../out.txt']");
  project.Check(0, "--update");
}

TEST_CASE("a placeholder's value stays text wherever it stands") {
  const Project project;
  project.WriteCase(R"toml(
matrix.v = ["a  b", "$(touch HERE/ran)", "`touch HERE/ran`", "'; touch HERE/ran; '", "\"*\\", "{w}", ""]
matrix.w = ["other"]
env = { WANTED = "{v}", W = "{w}" }
verify = '''
same() { test $# = 1; test "$1" = "$WANTED"; }
same {v}
same "{v}"
same '{v}'  # it's {v}
test "x{v}y" = "x${WANTED}y"
same "$(printf %s '{v}')"
same "$(printf %s "{v}")"
same "`printf %s {v}`"
''')toml");
  CHECK_CONTAINS(project.Check(0, "--update"), "7 cases passed");
  project.WriteCase("matrix.v = ['a  b']\nverify = '''\ngrep -x 'a  b' <<'END'\n{v}\nEND'''");
  project.Check(0, "--update");
  project.WriteCase("matrix.v = ['$(touch HERE/ran)']\nverify = '''\ncat <<END\n{v}\nEND'''");
  CHECK_CONTAINS(project.Check(2, "--update"), "here-document");
  CHECK(!std::filesystem::exists(project.Path("ran")));
}

TEST_CASE("scripts are copied however they are named, with the modules beside them") {
  const Project project;
  project.Write("my scripts/verify.py", "import reference.values\n");
  project.Write("my scripts/reference/__init__.py", "");
  project.Write("my scripts/reference/values.py", "");
  project.Write("my scripts/old_output.bin", "");
  project.Write("first.sh", "true\n");
  project.WriteCase(R"(verify = '''
(sh first.sh);/usr/bin/python3 "my scripts/verify.py"
test ! -e 'my scripts/old_output.bin'
''')");
  project.Check(0, "--update");
}

TEST_CASE("a case's variable replaces the default's") {
  const Project project;
  project.WriteSuite("[defaults]\nenv.N = 1\n[[case]]\nprogram = 'JOB'\nenv.N = 2\nverify = 'test $N = 2'");
  project.Check(0, "--update");
}

TEST_CASE("endless output takes no memory, and patterns still see all of it") {
  const Project project;
  project.WriteCase("verify = 'echo FAILED; head -c 600M /dev/zero'\nreject = 'FAILED'");
  CHECK_CONTAINS(project.Shell("ulimit -d 300000; pemsim check -j1 suite.toml --update", 1),
                 "the output has the line: FAILED");
}

TEST_CASE("a timeout covers what a command leaves in the background, and nothing outlives its case") {
  const Project project;
  project.WriteCase("setup = 'sleep 600 & echo $! > HERE/pid'\ntimeout = 1");
  CHECK_CONTAINS(project.Check(5, "--update"), "after 1 second");
  project.Shell("test ! -e /proc/$(cat pid)/exe");
  project.WriteCase(
      "setup = 'sleep 600 > /dev/null 2>&1 & echo $! > HERE/pid'\nverify = 'kill -0 $(cat HERE/pid)'");
  project.Check(0, "--update");
  project.Shell("test ! -e /proc/$(cat pid)/exe");
}

}  // namespace
}  // namespace pemsim
