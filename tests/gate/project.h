// A user's project, with the programs of this suite at hand.
#pragma once

#include <algorithm>

#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {

inline std::string SourceOf(const std::string& name) {
  return Workspace::Data("tests/gate/programs/" + name + ".asc");
}

// The number of the line that has the mark.
inline std::string LineWith(const std::string& name, const std::string& mark) {
  const std::string text = ReadFile(SourceOf(name));
  return std::to_string(1 + std::ranges::count(text.substr(0, text.find(mark)), '\n'));
}

// The folder of job, job.o and endless, which are built once.
inline std::string Builds() {
  static const Workspace kBuilds;
  if (!std::filesystem::exists(kBuilds.Path("job"))) {
    kBuilds.Expect(0, {"cc", "-g", SourceOf("job"), "-o", "job"});
    kBuilds.Expect(0, {"cc", "-g", "-c", "-DLIBRARY", SourceOf("job"), "-o", "job.o"});
    kBuilds.Expect(0, {"cc", "-g", SourceOf("endless"), "-o", "endless"});
  }
  return kBuilds.Path("");
}

class Project : public Workspace {
 public:
  // In bash, with pemsim and the programs on the PATH.
  Termination Try(const std::string& script) const {
    const std::string path =
        (Home() / "bin").string() + ":" + Builds() + ":" + Environment("PATH").value_or("");
    return Run({"bash", "-ec", script}, {{"PATH", path}, {"BUILDS", Builds()}});
  }

  // Requires that status, and returns the output.
  std::string Shell(const std::string& script, int status = 0) const {
    const Termination ending = Try(script);
    REQUIRE_MESSAGE((ending.signal == 0 && ending.exit_code == status), script << "\nstatus "
                                                                               << ending.exit_code << "\n"
                                                                               << ending.output);
    return ending.output;
  }

  // HERE stands for the project's folder, and JOB for the program.
  void WriteSuite(const std::string& text) const {
    const std::string here = std::filesystem::canonical(Path(""));
    Write("suite.toml", ReplacedAll(ReplacedAll(text, "HERE", here), "JOB", Builds() + "job") + "\n");
  }
  void WriteCase(const std::string& keys) const { WriteSuite("[[case]]\nprogram = 'JOB'\n" + keys); }

  std::string Check(int status, const std::string& options = "") const {
    return Shell("pemsim check suite.toml " + options, status);
  }

  // A C program that calls Job() with these arguments, and compiles much faster than a kernel.
  void WriteCaller(const std::string& name, const std::string& head, const std::string& arguments) const {
    Write(name, head + "\nint Job(int, int, int, int);\nint main(void) { return Job(" + arguments + "); }\n");
  }

  void Commit() const {
    Shell(
        "git init -q; echo cache > .gitignore; git add -A; git -c user.name=test -c "
        "user.email=test@example.org commit -qm step");
  }
};

}  // namespace pemsim
