#include "toolkit/frontend/late_templates.h"

#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace pemsim {
namespace {

// The parser sets its callback only at the end of the file, so it is wrapped when an instantiation next
// starts.
class LateParser : public clang::TemplateInstantiationCallback {
 public:
  explicit LateParser(clang::Sema& sema) : sema_(sema) {}

  void initialize(const clang::Sema& /*sema*/) override {}
  void finalize(const clang::Sema& /*sema*/) override {}
  void atTemplateEnd(const clang::Sema& /*sema*/,
                     const clang::Sema::CodeSynthesisContext& /*context*/) override {}

  void atTemplateBegin(const clang::Sema& /*sema*/,
                       const clang::Sema::CodeSynthesisContext& /*context*/) override {
    if (sema_.LateTemplateParser == nullptr || sema_.LateTemplateParser == Parse) return;
    parse_ = std::exchange(sema_.LateTemplateParser, Parse);
    parser_ = std::exchange(sema_.OpaqueParser, this);
  }

 private:
  static void Parse(void* opaque, clang::LateParsedTemplate& late) {
    const auto& self = *static_cast<LateParser*>(opaque);
    clang::TranslationUnitDecl* file = self.sema_.getASTContext().getTranslationUnitDecl();
    std::vector<clang::UsingDirectiveDecl*> later;
    for (clang::UsingDirectiveDecl* directive : file->using_directives()) {
      const bool is_later = !directive->isImplicit() && late.D->getLocation() < directive->getLocation();
      if (is_later) later.push_back(directive);
    }
    for (clang::UsingDirectiveDecl* directive : later)
      directive->getLexicalDeclContext()->removeDecl(directive);
    self.parse_(self.parser_, late);
    for (clang::UsingDirectiveDecl* directive : later) directive->getLexicalDeclContext()->addDecl(directive);
  }

  clang::Sema& sema_;
  clang::Sema::LateTemplateParserCB* parse_ = nullptr;
  void* parser_ = nullptr;
};

}  // namespace

void HideLaterUsingDirectives(clang::Sema& sema) {
  if (sema.getLangOpts().DelayedTemplateParsing)
    sema.TemplateInstCallbacks.push_back(std::make_unique<LateParser>(sema));
}

}  // namespace pemsim
