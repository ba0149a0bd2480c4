// Runs a mistake in tests/checks/programs, and its corrected twin.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {

using Words = std::vector<std::string>;

inline std::string Source(const std::string& program) {
  return Workspace::Data("tests/checks/programs/" + program + ".asc");
}

inline const Workspace& Built() {
  static const Workspace kWorkspace;
  return kWorkspace;
}

// Builds it on first use, with automatic synchronisation "on" or "off".
inline std::string Executable(const std::string& program, const std::string& auto_sync) {
  const std::string root = std::filesystem::path(Workspace::Data("examples/example.h")).parent_path() / "..";
  const std::string name = program + "_" + auto_sync;
  if (!std::filesystem::exists(Built().Path(name)))
    Built().Expect(0, {"cc", "-g", "-I" + root, "--cce-auto-sync=" + auto_sync, Source(program), "-o", name});
  return "./" + name;
}

// "mistakes.asc:12: ".
inline std::string Place(const std::string& mark, const std::string& program = "mistakes") {
  const std::string text = ReadFile(Source(program));
  const size_t at = text.find("// @" + mark + "\n");
  REQUIRE(at != std::string::npos);
  return program + ".asc:" + std::to_string(1 + std::ranges::count(text.substr(0, at), '\n')) + ": ";
}

struct Mistake {
  std::string name;
  std::string kind;
  int status = 4;  // With 0 it is a warning.
  int blocks = 1;
  std::string auto_sync = "on";
  Words options;
  std::string program = "mistakes";

  std::string Run(int expected, const std::string& version) const {
    Command command{{"run"}};
    command.Add(options).Add({Executable(program, auto_sync), name, version, std::to_string(blocks)});
    return Built().Expect(expected, command.arguments);
  }

  void CheckSilent(const std::string& version) const {
    const std::string output = Run(0, version);
    for (const char* severity : {"error: ", "warning: "})
      CHECK_MESSAGE(output.find(severity) == std::string::npos, output);
  }

  // Returns what the wrong version prints.
  std::string Check() const {
    CheckSilent("right");
    std::string output = Run(status, "wrong");
    const std::string head = Place(name, program) + (status == 0 ? "warning: " : "error: ");
    const bool found = std::ranges::any_of(Split(output, '\n'), [&](std::string_view line) {
      return line.find(head) != std::string::npos && line.find("[" + kind + "]") != std::string::npos;
    });
    CHECK_MESSAGE(found, head << "... [" << kind << "] is not in:\n" << output);
    return output;
  }
};

}  // namespace pemsim
