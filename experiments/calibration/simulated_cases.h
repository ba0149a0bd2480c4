// Runs the measured programs on chips whose keys have been scaled.
#pragma once

#include <functional>
#include <map>

#include "config/resolve.h"
#include "experiments/calibration/measurements.h"
#include "support/files.h"
#include "toolkit/driver/installation.h"

namespace pemsim {

// For each key that is fitted, the logarithm of the factor on its starting value.
using Scales = std::vector<double>;

enum class RunLength : uint8_t { kQuick, kFull };

class SimulatedCases {
 public:
  // Builds the programs. This and Run throw UserError if one cannot be built or timed.
  SimulatedCases(const Installation& installation, const ChipOptions& chip,
                 const std::vector<Measurement>& cases, std::vector<const Key*> keys, int64_t jobs);

  const std::vector<Measurement>& cases() const { return cases_; }
  const std::vector<const Key*>& keys() const { return keys_; }

  // The chip of a case, with each key at the nearest value that it allows.
  Chip Scaled(size_t index, const Scales& scales) const;
  // The scales that the first case's chip really has, given that rounding.
  Scales Rounded(const Scales& scales) const;

  // In the order of the cases. Those that `wanted` refuses are left empty. Equal runs are made only once.
  std::vector<Timing> Run(const Scales& scales, RunLength length,
                          const std::function<bool(size_t)>& wanted = nullptr);

 private:
  struct Prepared {
    Chip chip;
    std::string executable;
    bool needs_values = false;  // Its scalar code reads them.
    std::map<std::string, Timing> results;
  };

  Timing RunOne(size_t index, const Scales& scales, RunLength length);

  const Installation& installation_;
  const std::vector<Measurement>& cases_;
  std::vector<const Key*> keys_;
  int64_t jobs_;
  TemporaryDirectory programs_;
  std::vector<Prepared> prepared_;
};

}  // namespace pemsim
