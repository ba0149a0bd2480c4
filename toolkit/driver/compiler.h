// `pemsim cc`: compiles each source once for the host and once for each kind of core that it may run on.
#pragma once

#include "toolkit/driver/installation.h"
#include "toolkit/driver/options.h"

namespace pemsim {

// Throws UserError with the compiler's diagnostics.
void Compile(const Installation& installation, const CompileOptions& options);

}  // namespace pemsim
