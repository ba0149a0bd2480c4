#include "toolkit/frontend/static_buffers.h"

#include <clang/AST/Attr.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "toolkit/frontend/entries.h"
#include "toolkit/frontend/kernels.h"

namespace pemsim {
namespace {

constexpr const char* kAnnotation = "pemsim.ubuf";

// Returns the first address that is then free.
uint64_t Place(llvm::Function& function, uint64_t address) {
  constexpr uint64_t kBlockBytes = 32;
  for (llvm::CallInst* annotation : AnnotationsIn(function, kAnnotation)) {
    auto* array = llvm::cast<llvm::AllocaInst>(annotation->getArgOperand(0));
    annotation->eraseFromParent();
    for (llvm::User* user : llvm::make_early_inc_range(array->users())) {
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
    llvm::Constant* number = llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()), address);
    array->replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(number, array->getType()));
    address += llvm::alignTo(
        function.getDataLayout().getTypeAllocSize(array->getAllocatedType()).getFixedValue(), kBlockBytes);
    array->eraseFromParent();
  }
  return address;
}

}  // namespace

void MarkStaticBuffers(clang::FunctionDecl& function, const AddressSpaces& spaces) {
  for (clang::Decl* declaration : function.decls()) {
    auto* array = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (array == nullptr || !array->hasLocalStorage() || !array->getType()->isConstantArrayType() ||
        array->getType()->getBaseElementTypeUnsafe()->isPointerType() ||
        array->hasAttr<clang::AnnotateAttr>())
      continue;
    if (spaces.KeywordBetween(array->getBeginLoc(), array->getLocation()) == "__ubuf__")
      array->addAttr(clang::AnnotateAttr::CreateImplicit(function.getASTContext(), kAnnotation, nullptr, 0,
                                                         array->getSourceRange()));
  }
}

void PlaceStaticBuffers(llvm::Module& module, const std::vector<KernelSignature>& kernels) {
  uint64_t end = 0;
  for (const KernelSignature& signature : kernels) {
    if (llvm::Function* kernel = module.getFunction(signature.symbol)) end = std::max(end, Place(*kernel, 0));
  }
  for (llvm::Function& function : module) end = Place(function, end);
  if (llvm::GlobalVariable* taken = module.getGlobalVariable("__pemsim_static_ub_bytes")) {
    taken->setInitializer(llvm::ConstantInt::get(taken->getValueType(), end));
    taken->setLinkage(llvm::GlobalVariable::InternalLinkage);
  }
}

}  // namespace pemsim
