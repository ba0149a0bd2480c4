// A copy of the installed tree, beside a copy of the sample projects.
#pragma once

#include "tests/support/workspace.h"

namespace pemsim {

class Toolkit : public Workspace {
 public:
  Toolkit() {
    REQUIRE(Run({"cp", "-rL", "--no-preserve=ownership", Home(), "prefix"}).ok());
    REQUIRE(Run({"cp", "-rL", std::filesystem::absolute("tests/builds/projects/."), "."}).ok());
    REQUIRE(Run({"chmod", "-R", "u+w", "."}).ok());
    REQUIRE(Run({Data("toolkit/add_aliases"), "prefix"}).ok());
  }

  // Runs `script` after `source set_env.sh`, stopping at the first error.
  Termination Try(const std::string& script) const {
    return Run({"bash", "-ec", "source prefix/set_env.sh\n" + script});
  }

  // Requires success, and returns the output.
  std::string Shell(const std::string& script) const {
    const Termination termination = Try(script);
    REQUIRE_MESSAGE(termination.ok(), script << "\n" << termination.output);
    return termination.output;
  }
};

}  // namespace pemsim
