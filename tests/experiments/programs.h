// The suite's programs, each built once.
#pragma once

#include "support/text.h"
#include "tests/support/workspace.h"

namespace pemsim {

inline std::string SourceOf(const std::string& name) {
  return Workspace::Data("tests/experiments/programs/" + name + ".asc");
}

// Its absolute path.
inline std::string Program(const std::string& name) {
  static const Workspace kBuilds;
  const std::string root = std::filesystem::path(Workspace::Data("examples/example.h")).parent_path() / "..";
  if (!std::filesystem::exists(kBuilds.Path(name)))
    kBuilds.Expect(0, {"cc", "-g", "-I" + root, SourceOf(name), "-o", name});
  return kBuilds.Path(name);
}

// The words of a command line that needs no quotes. SCALE and BOUND stand for the programs.
inline std::vector<std::string> Words(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string_view word : Split(line, ' '))
    words.push_back(word == "SCALE" || word == "BOUND" ? Program(Lowercase(word)) : std::string(word));
  return words;
}

}  // namespace pemsim
