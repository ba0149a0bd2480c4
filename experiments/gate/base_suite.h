// The suite as an earlier revision has it, for `check --base`. It must run that revision's code, and never
// the working tree's.
#pragma once

#include "experiments/gate/revision.h"
#include "experiments/trials/suite.h"

namespace pemsim {

class BaseSuite {
 public:
  // Checks the revision out and builds it, by its own suite file if it has one. Throws UserError.
  BaseSuite(const Installation& installation, const Suite& head, const std::string& revision);

  const std::vector<Case>& cases() const { return suite_.cases; }

  // With its paths into the working tree led into the checkout, but for inputs that git does not have.
  Case Runnable(Case one) const;

  // Why what `trial` measured is not the revision's code; empty if it is.
  std::string Objection(const Trial& trial, const Measurement& measurement) const;

 private:
  // A file of the working tree that the checkout's own should have been read for, or nothing.
  std::string ForeignFileAmong(const std::vector<std::string>& files, bool are_sources) const;
  bool HoldsKernels(const std::string& file) const;

  const Installation& installation_;
  std::filesystem::path cache_;
  Revision revision_;
  Suite suite_;
  std::string read_by_build_;  // Its first foreign file.
};

}  // namespace pemsim
