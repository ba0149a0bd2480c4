#include "toolkit/frontend/folded_calls.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace pemsim {
namespace {

// Returns whether there was a call to inline.
bool InlineFirstCall(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const llvm::Function* callee = call == nullptr ? nullptr : call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration()) continue;
    llvm::InlineFunctionInfo information;
    return llvm::InlineFunction(*call, information).isSuccess();
  }
  return false;
}

}  // namespace

void PrepareFoldedCalls(llvm::Module& module) {
  llvm::FunctionAnalysisManager analyses;
  llvm::PassBuilder().registerFunctionAnalyses(analyses);
  for (llvm::Function& function : module) {
    if (function.getSection() != ".text.pemsim_folded" || function.isDeclaration()) continue;
    while (InlineFirstCall(function)) {
    }
    llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
  }
}

}  // namespace pemsim
