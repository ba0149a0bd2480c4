#include "toolkit/frontend/language_rules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

#include <array>
#include <set>

#include "toolkit/frontend/kernels.h"

namespace pemsim {
namespace {

using clang::Expr;
using clang::FunctionDecl;
using clang::QualType;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

bool IsDouble(QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Double) ||
         type->isSpecificBuiltinType(clang::BuiltinType::LongDouble);
}

bool IsUnsigned(QualType type) { return type->isUnsignedIntegerType() && !type->isBooleanType(); }

// Of the C library, a core has no heap and no files.
bool NeedsOperatingSystem(const FunctionDecl& function) {
  constexpr std::array kNames = {"malloc", "calloc", "realloc", "free",   "aligned_alloc",
                                 "fopen",  "fclose", "fread",   "fwrite", "fprintf"};
  return function.isExternC() && llvm::is_contained(kNames, function.getName());
}

// AscendC::Std has these under its own name. A loop over a braced list calls the first without naming it.
bool IsDevicePartOfStd(llvm::StringRef name) {
  constexpr std::array kNames = {"initializer_list", "tuple", "integral_constant", "get", "make_tuple", "tie",
                                 "forward_as_tuple", "move",  "forward",           "swap"};
  return name.consume_front("std::") && llvm::is_contained(kNames, name.substr(0, name.find_first_of("<:")));
}

std::string SpaceName(const std::string& space) { return space.empty() ? "private memory" : space; }

class Checker {
 public:
  Checker(clang::ASTContext& context, const AddressSpaces& spaces, const FrontendRequest& request)
      : context_(context), spaces_(spaces), request_(request) {}

  void CheckFunction(const FunctionDecl& function) {
    if (!checked_.insert(&function).second) return;
    callers_.push_back(&function);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
        if (initializer->isMemberInitializer())
          CheckSpaces(spaces_.Of(*initializer->getMember()), initializer->getInit());
        Check(initializer->getInit());
      }
    }
    Check(function.getBody());
    callers_.pop_back();
  }

 private:
  // Once for each rule and line, however often a template has it.
  void Refuse(const Stmt& where, const std::string& message) {
    const clang::PresumedLoc place = context_.getSourceManager().getPresumedLoc(where.getBeginLoc());
    if (place.isInvalid() || IsToolkits(where.getBeginLoc())) return;
    if (!reported_.emplace(place.getFilename(), place.getLine(), message).second) return;
    clang::DiagnosticsEngine& diagnostics = context_.getDiagnostics();
    const auto level = request_.rules == FrontendRequest::Rules::kErrors ? clang::DiagnosticsEngine::Error
                                                                         : clang::DiagnosticsEngine::Warning;
    diagnostics.Report(where.getBeginLoc(),
                       diagnostics.getCustomDiagID(level, "%0 [a card's compiler refuses this]"))
        << message << where.getSourceRange();
  }

  bool IsToolkits(clang::SourceLocation location) const {
    const clang::PresumedLoc place = context_.getSourceManager().getPresumedLoc(location);
    return place.isValid() && llvm::StringRef(place.getFilename()).starts_with(request_.toolkit);
  }

  bool IsConstant(const Expr& expression) const {
    return !expression.isValueDependent() && expression.isEvaluatable(context_);
  }

  std::optional<bool> TruthOf(const Expr* condition) const {
    bool truth = false;
    if (condition == nullptr || condition->isValueDependent() ||
        !condition->EvaluateAsBooleanCondition(truth, context_))
      return std::nullopt;
    return truth;
  }

  void CheckBranches(const Expr* condition, const Stmt* if_true, const Stmt* if_false) {
    const std::optional<bool> truth = TruthOf(condition);
    if (!truth) Check(condition);
    if (truth != false) Check(if_true);
    if (truth != true) Check(if_false);
  }

  void Check(const Stmt* statement) {
    if (statement == nullptr ||
        isa<clang::UnaryExprOrTypeTraitExpr, clang::ConstantExpr, clang::CXXNoexceptExpr>(statement))
      return;
    if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
      Check(branch->getInit());
      Check(branch->getConditionVariableDeclStmt());
      return CheckBranches(branch->getCond(), branch->getThen(), branch->getElse());
    }
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(statement))
      return CheckBranches(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(statement)) return CheckVariables(*declarations);
    // Its body is checked where it is called.
    if (isa<clang::LambdaExpr>(statement)) return;
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      const std::string fault = FaultIn(*expression);
      if (!fault.empty() && IsConstant(*expression)) return;
      if (!fault.empty()) Refuse(*expression, fault);
      if (fault.empty()) FollowCall(*expression);
    }
    CheckPointerCopies(*statement);
    for (const Stmt* child : statement->children()) Check(child);
  }

  void CheckVariables(const clang::DeclStmt& declarations) {
    for (const clang::Decl* declaration : declarations.decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declaration);
      if (variable == nullptr || variable->isConstexpr() || !variable->hasInit()) continue;
      CheckSpaces(spaces_.Of(*variable), variable->getInit());
      Check(variable->getInit());
    }
  }

  static const FunctionDecl* CalleeOf(const Expr& expression) {
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression))
      return construction->getConstructor();
    const auto* call = dyn_cast<clang::CallExpr>(&expression);
    return call == nullptr ? nullptr : call->getDirectCallee();
  }

  void FollowCall(const Expr& expression) {
    const FunctionDecl* callee = CalleeOf(expression);
    const FunctionDecl* definition = callee == nullptr ? nullptr : callee->getDefinition();
    if (definition == nullptr || context_.getSourceManager().isInSystemHeader(definition->getLocation()) ||
        checked_.contains(definition))
      return;
    if (!definition->isConstexpr() || !IsConstant(expression)) CheckFunction(*definition);
  }

  // What is wrong with the expression itself, if it is not a constant; or nothing.
  std::string FaultIn(const Expr& expression) const {
    if (const auto* cast = dyn_cast<clang::CastExpr>(&expression)) return FaultIn(*cast);
    if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression);
        allocation != nullptr && allocation->getNumPlacementArgs() == 0)
      return kNoHeap;
    if (isa<clang::CXXDeleteExpr>(expression)) return kNoHeap;
    if (isa<clang::CXXTypeidExpr, clang::CXXThrowExpr>(expression))
      return "device code has no typeid and no exceptions";
    const FunctionDecl* callee = CalleeOf(expression);
    return callee == nullptr ? "" : FaultInCallOf(*callee);
  }

  static std::string FaultIn(const clang::CastExpr& cast) {
    const bool mixes =
        (cast.getCastKind() == clang::CK_IntegralToFloating && IsUnsigned(cast.getSubExpr()->getType())) ||
        (cast.getCastKind() == clang::CK_FloatingToIntegral && IsUnsigned(cast.getType()));
    // Only a cast that is written counts: kernels that ship for cards divide floats by unsigned lengths.
    const auto* implicit = dyn_cast<clang::ImplicitCastExpr>(&cast);
    if (mixes && (implicit == nullptr || implicit->isPartOfExplicitCast())) return kUnsignedCast;
    // A literal such as 0.5 makes no double of its own accord: kernels that ship for cards mix those with
    // floats.
    const bool makes_double =
        isa<clang::ExplicitCastExpr>(cast) || cast.getCastKind() == clang::CK_LValueToRValue;
    return makes_double && IsDouble(cast.getType())
               ? "a core cannot compute with a double at run time. Use float, or make it a constant"
               : "";
  }

  std::string FaultInCallOf(const FunctionDecl& callee) const {
    const std::string name = callee.getQualifiedNameAsString();
    if (NeedsOperatingSystem(callee))
      return "device code has no heap and no files, so it cannot call " + name;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
    if (method != nullptr && (method->isVirtual() || (isa<clang::CXXConstructorDecl>(method) &&
                                                      method->getParent()->isDynamicClass())))
      return "device code has no virtual functions and no virtual inheritance. Choose with a template "
             "instead";
    if (llvm::is_contained(callers_, callee.getDefinition()))
      return name + " calls itself, and device code has no recursion at run time. Use a loop";
    const bool is_generated =
        callee.isImplicit() || callee.isDefaulted() || (method != nullptr && method->getParent()->isLambda());
    const bool is_c_library =
        callee.getBuiltinID() != 0 ||
        (callee.isExternC() && context_.getSourceManager().isInSystemHeader(callee.getLocation()));
    if (IsDevicePartOfStd(name)) return "";
    if (is_generated || is_c_library || IsDeviceFunction(callee) || IsToolkits(callee.getLocation()))
      return "";
    if (llvm::StringRef(name).starts_with("std::"))
      return name +
             " is a host function: device code has no C++ library. Use AscendC::Std, or write it with "
             "__aicore__";
    // Structs that host and device share have these. Their bodies are checked all the same.
    if (callee.isConstexpr()) return "";
    return name + " is a host function. Declare it __aicore__";
  }

  void CheckPointerCopies(const Stmt& statement) {
    if (const auto* assignment = dyn_cast<clang::BinaryOperator>(&statement);
        assignment != nullptr && assignment->getOpcode() == clang::BO_Assign)
      CheckSpaces(spaces_.Of(*assignment->getLHS()), assignment->getRHS());
    if (const auto* result = dyn_cast<clang::ReturnStmt>(&statement))
      CheckSpaces(spaces_.OfResult(*callers_.back()), result->getRetValue());
    const auto* call = dyn_cast<clang::CallExpr>(&statement);
    if (call == nullptr || call->getDirectCallee() == nullptr || isa<clang::CXXOperatorCallExpr>(call))
      return;
    const FunctionDecl& callee = *call->getDirectCallee();
    for (unsigned i = 0; i < std::min(call->getNumArgs(), callee.getNumParams()); ++i)
      CheckSpaces(spaces_.Of(*callee.getParamDecl(i)), call->getArg(i));
  }

  void CheckSpaces(const AddressSpaces::Space& wanted, const Expr* value) {
    if (!wanted || value == nullptr) return;
    const AddressSpaces::Space given = spaces_.Of(*value);
    if (!given || given == wanted) return;
    Refuse(*value, "this is a pointer to " + SpaceName(*given) + ", where one to " + SpaceName(*wanted) +
                       " is wanted. Give both the same address space");
  }

  static constexpr const char* kUnsignedCast =
      "a core cannot convert between a float and an unsigned integer. Cast through a signed one, such as "
      "int32_t";
  static constexpr const char* kNoHeap = "device code has no heap, so it cannot use new or delete";

  clang::ASTContext& context_;
  const AddressSpaces& spaces_;
  const FrontendRequest& request_;
  std::set<const FunctionDecl*> checked_;
  std::vector<const FunctionDecl*> callers_;  // From the kernel to the function in hand.
  std::set<std::tuple<std::string, unsigned, std::string>> reported_;
};

}  // namespace

void CheckLanguageRules(const std::vector<const FunctionDecl*>& kernels, const AddressSpaces& spaces,
                        const FrontendRequest& request) {
  if (kernels.empty() || request.rules == FrontendRequest::Rules::kUnchecked) return;
  Checker checker(kernels.front()->getASTContext(), spaces, request);
  for (const FunctionDecl* kernel : kernels) checker.CheckFunction(*kernel);
}

}  // namespace pemsim
