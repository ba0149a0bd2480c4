// The driver's entry for kernels that a program writes, rather than a person. Python and C reach it through
// the aclrtc calls.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "toolkit/driver/installation.h"

namespace pemsim {

struct GeneratedCode {
  std::string name;    // Of the file that diagnostics and profiles show, unless #line names another.
  std::string source;  // Ascend C with at least one kernel.
  std::map<std::string, std::string> headers;  // Their text, by the relative path that includes them.
  std::vector<std::string> options;            // Of `pemsim cc`.
  // Kernels whose symbols are wanted, such as "Scale<half>". A template is instantiated for each.
  std::vector<std::string> kernel_names;
};

struct GeneratedBinary {
  std::string bundle;                          // As aclrtBinaryLoadFromData takes it.
  std::map<std::string, std::string> symbols;  // By kernel name.
};

// Throws UserError with the compiler's diagnostics.
GeneratedBinary CompileGenerated(const Installation& installation, const GeneratedCode& code);

}  // namespace pemsim
