// Ascend C's keywords as attributes, and the kernels that they mark.
#pragma once

#include <clang/AST/Decl.h>

#include <functional>
#include <string>

#include "toolkit/frontend/protocol.h"

namespace pemsim {

// Macros that turn the marks in preprocessed text into attributes.
std::string MarkDefinitions(FrontendRequest::Task task);

bool IsKernel(const clang::FunctionDecl& function);
// Whether it is marked __aicore__ or __global__.
bool IsDeviceFunction(const clang::FunctionDecl& function);

// Calls `visit` for the declaration, and for all within it if it is a namespace or an extern "C" block.
void ForEachDeclaration(clang::Decl& declaration, const std::function<void(clang::Decl&)>& visit);

// Of a kernel's definition. What no launch could pass is reported as an error.
KernelSignature SignatureOf(const clang::FunctionDecl& kernel, const KernelConvention& convention);

// The message is plain text.
void ReportError(const clang::Decl& where, const std::string& message);

}  // namespace pemsim
