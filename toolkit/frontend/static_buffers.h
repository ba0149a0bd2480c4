// Arrays that a function declares __ubuf__. Each gets an address of its own, from the start of UB.
#pragma once

#include "toolkit/frontend/address_spaces.h"
#include "toolkit/frontend/protocol.h"

namespace llvm {
class Module;
}

namespace pemsim {

// Must come before the function's code is generated.
void MarkStaticBuffers(clang::FunctionDecl& function, const AddressSpaces& spaces);

// Kernels never run together, so theirs share addresses. Those of other functions come after, and then
// TPipe's.
void PlaceStaticBuffers(llvm::Module& module, const std::vector<KernelSignature>& kernels);

}  // namespace pemsim
