#include "toolkit/frontend/address_spaces.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include <array>

#include "toolkit/frontend/kernels.h"

namespace pemsim {
namespace {

using clang::SourceLocation;
using llvm::dyn_cast;

constexpr std::array kKeywords = {"__gm__", "__ubuf__", "__cbuf__", "__ca__",
                                  "__cb__", "__cc__",   "__fbuf__", "__biasbuf__"};

// Where the word before `place` starts, or `place` itself if something else comes first.
const char* WordBefore(llvm::StringRef text, const char* place) {
  const char* start = text.take_front(place - text.begin()).rtrim().end();
  const char* const end = start;
  while (start != text.begin() && clang::isAsciiIdentifierContinue(start[-1])) --start;
  return start == end ? place : start;
}

// A name of the user's own, or a template's parameter, may bring a space with it.
bool MayHideSpace(clang::QualType type, const clang::SourceManager& sources) {
  if (const auto* name = type->getAs<clang::TypedefType>()) {
    if (!sources.isInSystemHeader(name->getDecl()->getLocation())) return true;
  }
  return type->isDependentType() || type->getAs<clang::SubstTemplateTypeParmType>() != nullptr ||
         type->getContainedAutoType() != nullptr || type->getAs<clang::DecltypeType>() != nullptr ||
         type->getAs<clang::TemplateSpecializationType>() != nullptr || type->isPointerType() ||
         type->isFunctionType();
}

}  // namespace

void AddressSpaces::DefineKeywords(clang::Preprocessor& preprocessor) {
  std::string definitions = preprocessor.getPredefines();
  for (const std::string keyword : kKeywords) definitions += "#define " + keyword + "\n";
  preprocessor.setPredefines(definitions);
}

// The text is read again, since a precompiled preamble has no record of its empty macros.
AddressSpaces::Space AddressSpaces::KeywordBetween(SourceLocation start, SourceLocation end) const {
  const auto [file, offset] = sources_.getDecomposedExpansionLoc(start);
  if (!end.isFileID() || sources_.getFileID(end) != file) return std::nullopt;
  const llvm::StringRef text = sources_.getBufferData(file);
  static const clang::LangOptions kLanguage;
  // A keyword that comes first lies just before `start`.
  clang::Lexer lexer(sources_.getLocForStartOfFile(file), kLanguage, text.begin(),
                     WordBefore(text, text.begin() + offset), text.end());
  Space keyword;
  for (clang::Token token; !lexer.LexFromRawLexer(token) && token.getLocation() < end;) {
    if (token.is(clang::tok::raw_identifier) && llvm::is_contained(kKeywords, token.getRawIdentifier()))
      keyword = token.getRawIdentifier();
  }
  return keyword;
}

AddressSpaces::Space AddressSpaces::Written(clang::TypeLoc type, SourceLocation start) const {
  const auto pointer = type.getUnqualifiedLoc().getAs<clang::PointerTypeLoc>();
  if (!pointer || !pointer.getStarLoc().isFileID()) return std::nullopt;
  if (Space keyword = KeywordBetween(start, pointer.getStarLoc())) return keyword;
  if (MayHideSpace(pointer.getPointeeLoc().getType(), sources_)) return std::nullopt;
  return "";
}

AddressSpaces::Space AddressSpaces::Of(const clang::DeclaratorDecl& pointer) const {
  if (pointer.getTypeSourceInfo() == nullptr || sources_.isInSystemHeader(pointer.getLocation()))
    return std::nullopt;
  Space space = Written(pointer.getTypeSourceInfo()->getTypeLoc(), pointer.getBeginLoc());
  // A kernel's pointers are to global memory, whether or not they say so.
  const auto* function = dyn_cast<clang::FunctionDecl>(pointer.getDeclContext());
  const bool is_kernels =
      llvm::isa<clang::ParmVarDecl>(pointer) && function != nullptr && IsKernel(*function);
  return is_kernels && space == "" ? std::nullopt : space;
}

AddressSpaces::Space AddressSpaces::OfResult(const clang::FunctionDecl& function) const {
  // An instance may have its type from the declaration and its place from the definition.
  if (const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
      pattern != nullptr && pattern != &function)
    return OfResult(*pattern);
  const clang::FunctionTypeLoc type = function.getFunctionTypeLoc();
  if (!type || sources_.isInSystemHeader(function.getLocation())) return std::nullopt;
  return Written(type.getReturnLoc(), function.getInnerLocStart());
}

AddressSpaces::Space AddressSpaces::Of(const clang::Expr& pointer) const {
  const clang::Expr& bare = *pointer.IgnoreParenImpCasts();
  if (!bare.getType()->isPointerType()) return std::nullopt;
  if (const auto* cast = dyn_cast<clang::ExplicitCastExpr>(&bare))
    return Written(cast->getTypeInfoAsWritten()->getTypeLoc(), cast->getBeginLoc());
  if (const auto* sum = dyn_cast<clang::BinaryOperator>(&bare); sum != nullptr && sum->isAdditiveOp())
    return Of(sum->getLHS()->getType()->isPointerType() ? *sum->getLHS() : *sum->getRHS());
  if (const auto* call = dyn_cast<clang::CallExpr>(&bare))
    return call->getDirectCallee() == nullptr ? std::nullopt : OfResult(*call->getDirectCallee());
  const clang::ValueDecl* named = nullptr;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&bare)) named = reference->getDecl();
  if (const auto* member = dyn_cast<clang::MemberExpr>(&bare)) named = member->getMemberDecl();
  const auto* variable = llvm::dyn_cast_or_null<clang::DeclaratorDecl>(named);
  return variable == nullptr ? std::nullopt : Of(*variable);
}

}  // namespace pemsim
