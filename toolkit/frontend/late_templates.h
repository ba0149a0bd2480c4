// With -fdelayed-template-parsing, a template's body is read at the end of the file. It would then see every
// `using namespace` that comes after it, which can make its names ambiguous.
#pragma once

namespace clang {
class Sema;
}

namespace pemsim {

void HideLaterUsingDirectives(clang::Sema& sema);

}  // namespace pemsim
