// Joins kernels to their launches, in IR that has not been optimised yet. The host packs a kernel's arguments
// and the device unpacks them, so the two need not agree on a calling convention.
#pragma once

#include <string>
#include <vector>

#include "toolkit/frontend/protocol.h"

namespace llvm {
class CallInst;
class Function;
class Module;
}  // namespace llvm

namespace pemsim {

// Each parameter of a kernel must have this annotation, by which clang shows where in memory it has put it.
inline constexpr const char* kParameterAnnotation = "pemsim parameter";

// Gives each kernel, whose body is empty, one that queues it under its symbol.
void AddLaunchStubs(llvm::Module& module, const std::vector<KernelSignature>& kernels,
                    const FrontendRequest& request);

// Makes each kernel read its arguments from the launch frame. Calls of it go to a copy that does not.
void AddEntries(llvm::Module& module, const std::vector<KernelSignature>& kernels,
                const KernelConvention& convention);

// The initialisers of global variables belong to the host, and the linker would keep all the host code that
// they reach. Those of constants are run here if they can be. Returns the variables that are left without
// their value, which a kernel must not use.
std::vector<std::string> RemoveInitializers(llvm::Module& module);

// Each has the address of a variable with that annotation as its first argument.
std::vector<llvm::CallInst*> AnnotationsIn(llvm::Function& function, const char* wanted);

}  // namespace pemsim
