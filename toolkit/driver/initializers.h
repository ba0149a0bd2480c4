// Takes the initialisers of global variables out of device code. They belong to the host, and the linker
// would otherwise keep all the host code that they reach.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace pemsim {

struct StrippedModule {
  std::string ir;
  // The symbols of the variables that are left without their value. A kernel must not use them.
  std::set<std::string> uninitialized;
};

// `ir` is LLVM assembly as clang writes it before optimising.
StrippedModule StripInitializers(std::string_view ir);

}  // namespace pemsim
