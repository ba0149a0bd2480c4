// A toolkit, in a folder that also has a copy of the example operator.
#pragma once

#include "tests/builds/toolkit.h"

namespace pemsim {

class Projects : public Toolkit {
 public:
  Projects() {
    Shell("cp -rL --no-preserve=mode '" + std::filesystem::absolute("examples/scale_shift").string() + "' .");
  }

  std::string Fail(int status, const std::string& script) const {
    const Termination termination = Try(script);
    CHECK_MESSAGE(termination.exit_code == status, script << "\n" << termination.output);
    return termination.output;
  }
};

}  // namespace pemsim
