// The plug-in through which clang compiles Ascend C. Its one argument is the file with a FrontendRequest.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaConsumer.h>
#include <llvm-c/Core.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FormatVariadic.h>

#include "support/archive.h"
#include "support/files.h"
#include "toolkit/frontend/address_spaces.h"
#include "toolkit/frontend/debug_info.h"
#include "toolkit/frontend/entries.h"
#include "toolkit/frontend/folded_calls.h"
#include "toolkit/frontend/kernels.h"
#include "toolkit/frontend/language_rules.h"
#include "toolkit/frontend/late_templates.h"
#include "toolkit/frontend/static_buffers.h"

namespace pemsim {
namespace {

using clang::CompilerInstance;
using clang::FunctionDecl;
using Task = FrontendRequest::Task;

// clang cannot pass an exception on.
void WriteResult(clang::DiagnosticsEngine& diagnostics, const std::string& path, const auto& result) {
  std::string bytes;
  Pack(result, bytes);
  try {
    ReplaceFile(path, bytes);
  } catch (const UserError& error) {
    diagnostics.Report(diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << error.what();
  }
}

std::string CompilerVersion() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  return llvm::formatv("clang {0}.{1}.{2}", major, minor, patch);
}

class Surveyor : public clang::ASTConsumer {
 public:
  Surveyor(CompilerInstance& compiler, FrontendRequest request) : request_(std::move(request)) {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    compiler.getPreprocessor().setTokenWatcher([this](const clang::Token& token) {
      if (in_kernel_ != nullptr && token.is(clang::tok::identifier) &&
          token.getIdentifierInfo()->getName().starts_with("KERNEL_TYPE_"))
        body_types_.try_emplace(in_kernel_, token.getIdentifierInfo()->getName());
    });
  }

  // The tokens of this function's body come next.
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const FunctionDecl* function = declaration->getAsFunction();
    in_kernel_ = function != nullptr && IsKernel(*function) ? function : nullptr;
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    survey_.compiler = CompilerVersion();
    // A precompiled preamble is left unread.
    for (clang::Decl* outer : context.getTranslationUnitDecl()->noload_decls())
      ForEachDeclaration(*outer, [this](clang::Decl& declaration) { Add(declaration); });
    context.getDiagnostics().setSuppressAllDiagnostics(false);
    WriteResult(context.getDiagnostics(), request_.output, survey_);
  }

 private:
  void Add(const clang::Decl& declaration) {
    if (const FunctionDecl* function = declaration.getAsFunction()) {
      if (!function->isThisDeclarationADefinition() || !IsKernel(*function)) return;
      survey_.kernels.push_back(SignatureOf(*function, request_.convention));
      survey_.kernels.back().body_type = body_types_[function];
    }
    if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(&declaration);
        record != nullptr && record->isThisDeclarationADefinition())
      survey_.structs.push_back(record->getQualifiedNameAsString());
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || variable->getIdentifier() == nullptr ||
        !variable->getName().starts_with("__pemsim_"))
      return;
    const clang::Expr* value = variable->getInit();
    if (value == nullptr || value->containsErrors() || value->isValueDependent()) return;
    if (const std::optional<llvm::APSInt> number = value->getIntegerConstantExpr(variable->getASTContext()))
      survey_.constants.push_back({variable->getNameAsString(), number->getZExtValue()});
  }

  FrontendRequest request_;
  SourceSurvey survey_;
  const FunctionDecl* in_kernel_ = nullptr;
  std::map<const FunctionDecl*, std::string> body_types_;
};

// Sees each kernel, and each instance of a template one, before its code is generated.
class KernelCollector : public clang::SemaConsumer {
 public:
  explicit KernelCollector(FrontendRequest request) : request_(std::move(request)) {}

  void InitializeSema(clang::Sema& sema) override { HideLaterUsingDirectives(sema); }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* outer : group)
      ForEachDeclaration(*outer, [this](clang::Decl& declaration) { Add(declaration); });
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl* method) override { Add(*method); }

 protected:
  virtual void OnDefinition(FunctionDecl& /*function*/) {}

  FrontendRequest request_;
  std::vector<const FunctionDecl*> kernels_;
  std::vector<KernelSignature> signatures_;

 private:
  void Add(clang::Decl& declaration) {
    FunctionDecl* kernel = declaration.getAsFunction();
    if (kernel == nullptr || !kernel->isThisDeclarationADefinition()) return;
    OnDefinition(*kernel);
    if (!IsKernel(*kernel)) return;
    clang::ASTContext& context = kernel->getASTContext();
    if (kernel->hasSkippedBody()) {
      kernel->setHasSkippedBody(false);
      kernel->setBody(clang::CompoundStmt::Create(context, {}, {}, kernel->getEndLoc(), kernel->getEndLoc()));
    }
    if (kernel->isCXXInstanceMember()) return ReportError(*kernel, "a kernel cannot be a member of a class");
    if (kernel->isDependentContext() || !kernel->doesThisDeclarationHaveABody() ||
        llvm::is_contained(kernels_, kernel))
      return;
    kernels_.push_back(kernel);
    signatures_.push_back(SignatureOf(*kernel, request_.convention));
    for (clang::ParmVarDecl* parameter : kernel->parameters())
      parameter->addAttr(clang::AnnotateAttr::CreateImplicit(context, kParameterAnnotation, nullptr, 0,
                                                             parameter->getSourceRange()));
  }
};

struct LaunchStubPass : llvm::PassInfoMixin<LaunchStubPass> {
  std::function<void(llvm::Module&)> add_stubs;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
    add_stubs(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// The host never reads a kernel's body, which may use what only the device has.
class HostKernels : public KernelCollector {
 public:
  HostKernels(CompilerInstance& compiler, FrontendRequest request) : KernelCollector(std::move(request)) {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    const LaunchStubPass pass{{}, [this](llvm::Module& module) {
                                AddLaunchStubs(module, signatures_, request_);
                                DropImportsOf(module, request_.library_folders);
                              }};
    compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([pass](llvm::PassBuilder& builder) {
      builder.registerPipelineStartEPCallback(
          [pass](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
            passes.addPass(LaunchStubPass(pass));
          });
    });
  }

  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && IsKernel(*function);
  }
};

// Leaves what writes to a std::ostream to the device's library, which prints through printf.
void DropStreamBodies(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::StringRef symbol = function.getName();
    if (function.hasAvailableExternallyLinkage() &&
        (symbol.starts_with("_ZNSo") || symbol.contains("basic_ostream")))
      function.deleteBody();
  }
}

class DeviceKernels : public KernelCollector {
 public:
  DeviceKernels(CompilerInstance& compiler, FrontendRequest request)
      : KernelCollector(std::move(request)), spaces_(compiler.getSourceManager()) {
    compiler.getFrontendOpts().SkipFunctionBodies = !request_.convention.only_kernel.empty();
  }

  // An operator's kernel file often ends in the host function <kernel>_do of the vendor's template. An
  // operator's build never compiles that, so many ship with errors in it.
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && function->getIdentifier() != nullptr &&
           function->getName().ends_with("_do") && !IsDeviceFunction(*function);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred()) CheckLanguageRules(kernels_, spaces_, request_);
  }

  void Write(llvm::Module& module, clang::DiagnosticsEngine& diagnostics) const {
    PrepareFoldedCalls(module);
    DropStreamBodies(module);
    PlaceStaticBuffers(module, signatures_);
    AddEntries(module, signatures_, request_.convention);
    DropImportsOf(module, request_.library_folders);
    if (request_.for_gdb) PrepareForGdb(module, request_.library_folders);
    Bitcode bitcode{.uninitialized = RemoveInitializers(module)};
    llvm::raw_string_ostream stream(bitcode.bytes);
    llvm::WriteBitcodeToFile(module, stream);
    WriteResult(diagnostics, request_.output, bitcode);
  }

 private:
  void OnDefinition(FunctionDecl& function) override {
    if (!function.isDependentContext()) MarkStaticBuffers(function, spaces_);
  }

  AddressSpaces spaces_;
};

// It comes after the code generator.
class BitcodeWriter : public clang::ASTConsumer {
 public:
  BitcodeWriter(const DeviceKernels& kernels, clang::CodeGenerator& generator)
      : kernels_(kernels), generator_(generator) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred())
      kernels_.Write(*generator_.GetModule(), context.getDiagnostics());
  }

 private:
  const DeviceKernels& kernels_;
  clang::CodeGenerator& generator_;
};

template <clang::PluginASTAction::ActionType kType>
class Action : public clang::PluginASTAction {
 protected:
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
    try {
      const std::string bytes = ReadFile(arguments.at(0));
      std::string_view rest = bytes;
      Unpack(rest, request_);
      return true;
    } catch (const std::exception& error) {
      llvm::report_fatal_error(error.what(), false);
    }
  }

  ActionType getActionType() override { return kType; }

  // A survey needs none of the instantiations that the end of a whole source brings.
  clang::TranslationUnitKind getTranslationUnitKind() override {
    return request_.task == Task::kSurvey ? clang::TU_Prefix : clang::TU_Complete;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + MarkDefinitions(request_.task));
    if (request_.task != Task::kHost) AddressSpaces::DefineKeywords(preprocessor);
    if (request_.task == Task::kHost) return std::make_unique<HostKernels>(compiler, request_);
    if (request_.task == Task::kSurvey) return std::make_unique<Surveyor>(compiler, request_);
    if (request_.precompiles) return std::make_unique<DeviceKernels>(compiler, request_);
    static llvm::LLVMContext& context = *new llvm::LLVMContext;
    context.setDiscardValueNames(true);
    auto kernels = std::make_unique<DeviceKernels>(compiler, request_);
    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), file, &compiler.getVirtualFileSystem(), compiler.getHeaderSearchOpts(),
        compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context));
    auto writer = std::make_unique<BitcodeWriter>(*kernels, *generator);
    std::vector<std::unique_ptr<clang::ASTConsumer>> in_turn;
    in_turn.push_back(std::move(kernels));
    in_turn.push_back(std::move(generator));
    in_turn.push_back(std::move(writer));
    return std::make_unique<clang::MultiplexConsumer>(std::move(in_turn));
  }

 private:
  FrontendRequest request_;
};

// For the host and for a preamble it is added to clang's own action. Otherwise it takes that one's place, for
// which clang wants the second type.
const clang::FrontendPluginRegistry::Add<Action<clang::PluginASTAction::CmdlineBeforeMainAction>> kAdded(
    "pemsim_added", "");
const clang::FrontendPluginRegistry::Add<Action<clang::PluginASTAction::CmdlineAfterMainAction>> kOthers(
    "pemsim", "");

}  // namespace
}  // namespace pemsim
