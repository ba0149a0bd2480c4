#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}  // namespace llvm

namespace pemsim {

// The standard headers have hundreds of using-declarations, whose descriptions outweigh a small kernel's. A
// precompiled preamble keeps none of them either.
void DropImportsOf(llvm::Module& module, const std::vector<std::string>& library_folders);

// GDB cannot break on a line that only calls inlined code. So functions in these folders lose their debug
// information, and their instructions take the caller's line. Names are left unmangled too, since GDB 13
// cannot demangle a half.
void PrepareForGdb(llvm::Module& module, const std::vector<std::string>& library_folders);

}  // namespace pemsim
