#include "toolkit/frontend/debug_info.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include <filesystem>

namespace pemsim {
namespace {

bool LiesIn(const llvm::DIFile* file, const std::vector<std::string>& folders) {
  if (file == nullptr) return false;
  const std::string path =
      (std::filesystem::path(file->getDirectory().str()) / file->getFilename().str()).lexically_normal();
  return llvm::any_of(folders, [&](const std::string& folder) { return path.starts_with(folder); });
}

}  // namespace

void DropImportsOf(llvm::Module& module, const std::vector<std::string>& library_folders) {
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) {
    llvm::SmallVector<llvm::Metadata*> kept;
    for (llvm::DIImportedEntity* entity : unit->getImportedEntities()) {
      if (!LiesIn(entity->getFile(), library_folders)) kept.push_back(entity);
    }
    unit->replaceImportedEntities(llvm::MDTuple::get(module.getContext(), kept));
  }
}

void PrepareForGdb(llvm::Module& module, const std::vector<std::string>& library_folders) {
  for (llvm::Function& function : module) {
    llvm::DISubprogram* described = function.getSubprogram();
    if (described == nullptr) continue;
    if (LiesIn(described->getFile(), library_folders)) {
      llvm::stripDebugInfo(function);
      continue;
    }
    described->replaceLinkageName(nullptr);
    if (llvm::DISubprogram* declared = described->getDeclaration()) declared->replaceLinkageName(nullptr);
  }
}

}  // namespace pemsim
