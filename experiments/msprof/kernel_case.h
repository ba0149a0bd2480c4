// The JSON file of msprof's --config: one launch of a kernel from a device-only object.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/units.h"

namespace pemsim {

// The kernel gets a pointer for each, in order.
struct CaseParameter {
  Bytes size;                    // 0 for an absent input, whose pointer is null.
  std::filesystem::path input;   // What it holds before the launch, if anything.
  std::filesystem::path output;  // Where it is saved afterwards, if anywhere.
};

struct KernelCase {
  bool simulator = false;
  std::string bundle;
  std::string symbol;
  int64_t blocks = 1;
  std::vector<CaseParameter> parameters;
};

// Checks the object and the sizes of the data files too. Throws UserError.
KernelCase ReadKernelCase(const std::filesystem::path& path);

}  // namespace pemsim
