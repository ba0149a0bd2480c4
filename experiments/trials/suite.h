// A suite file: the cases that `check` gates and `sweep` weighs. docs/gate.md describes it.
#pragma once

#include <map>

#include "experiments/trials/case.h"

namespace pemsim {

struct Suite {
  std::filesystem::path file;  // Absolute, as are the other paths.
  std::filesystem::path baselines;
  std::string build;        // A shell command that makes its programs.
  std::string cost;         // A Formula.
  std::vector<Case> cases;  // One for each cell of each matrix, named like "add[n=1024]".

  // What a baseline or an earlier revision may still have: cases and kernels by their old names, and cases
  // that are gone.
  std::map<std::string, std::string> renamed;
  std::vector<std::string> removed;

  // Throws UserError if the command fails.
  void Build() const;
};

// Its paths start from `folder`, or else from its own. Throws UserError, naming the line.
Suite ReadSuite(const std::filesystem::path& file, const std::filesystem::path& folder = {});

}  // namespace pemsim
