// `pemsim cc`: compiles each source once for the host and once for each kind of core that it may run on.
#pragma once

#include <set>
#include <string>

#include "toolkit/driver/installation.h"
#include "toolkit/driver/options.h"

namespace pemsim {

// Returns every source and header that was read. Throws UserError with the compiler's diagnostics.
std::set<std::string> Compile(const Installation& installation, const CompileOptions& options);

}  // namespace pemsim
