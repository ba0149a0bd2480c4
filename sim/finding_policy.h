// Which findings decide a run's exit status: --werror and --allow.
#pragma once

#include <string>
#include <vector>

#include "sim/finding.h"

namespace pemsim {

// Findings that the user accepts.
struct Allowance {
  FindingKind kind = FindingKind::kRace;
  std::string file;  // The end of a path; empty for anywhere.
  int32_t line = 0;

  // From KIND or KIND@FILE:LINE. Throws UserError.
  static Allowance Parse(const std::string& text);
  std::string Text() const;
};

struct FindingPolicy {
  bool werror = false;
  std::vector<Allowance> allowed;

  // Lays the command line's over a suite's.
  void Add(const FindingPolicy& other) {
    werror = werror || other.werror;
    allowed.insert(allowed.end(), other.allowed.begin(), other.allowed.end());
  }
};

}  // namespace pemsim
