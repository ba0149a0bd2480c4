// Refuses the C++ that the vendor's compiler refuses in device code. docs/ascendc.md lists the rules.
#pragma once

#include "toolkit/frontend/address_spaces.h"
#include "toolkit/frontend/protocol.h"

namespace pemsim {

// Checks the code that can run from these kernels, but for the toolkit's own. What is worked out while
// compiling does not count, nor does a branch that a constant rules out.
void CheckLanguageRules(const std::vector<const clang::FunctionDecl*>& kernels, const AddressSpaces& spaces,
                        const FrontendRequest& request);

}  // namespace pemsim
