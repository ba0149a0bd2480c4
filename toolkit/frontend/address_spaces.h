// The address spaces of pointers, as far as a source spells them out.
//
// __gm__ and its kin are empty macros, since an instruction takes an operand's space from its own kind. So a
// pointer's space is that of the keyword which stood in its type, where that was written.
#pragma once

#include <clang/AST/Expr.h>

#include <optional>
#include <string>

namespace clang {
class Preprocessor;
}

namespace pemsim {

class AddressSpaces {
 public:
  // The keyword, or "" for a core's private memory. None where it cannot be known, as behind auto, a typedef
  // or a template parameter.
  using Space = std::optional<std::string>;

  static void DefineKeywords(clang::Preprocessor& preprocessor);

  explicit AddressSpaces(const clang::SourceManager& sources) : sources_(sources) {}

  // What these point to.
  Space Of(const clang::Expr& pointer) const;
  Space Of(const clang::DeclaratorDecl& pointer) const;
  Space OfResult(const clang::FunctionDecl& function) const;

  // The keyword in a declaration that starts at `start`, if it has one before `end`.
  Space KeywordBetween(clang::SourceLocation start, clang::SourceLocation end) const;

 private:
  // `start` is where the declaration or the cast begins.
  Space Written(clang::TypeLoc type, clang::SourceLocation start) const;

  const clang::SourceManager& sources_;
};

}  // namespace pemsim
