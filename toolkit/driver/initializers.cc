#include "toolkit/driver/initializers.h"

#include <vector>

#include "sim/text.h"

namespace pemsim {
namespace {

std::string_view SymbolAt(std::string_view text) { return text.substr(1, text.find_first_of(" ,()") - 1); }

// The globals that initialiser functions name, other than to load from them.
std::set<std::string_view> Initialized(const std::vector<std::string_view>& lines) {
  std::set<std::string_view> symbols;
  bool inside = false;
  for (const std::string_view line : lines) {
    if (line.starts_with("define ")) inside = line.find("@__cxx_global_var_init") != std::string_view::npos;
    if (line == "}") inside = false;
    if (!inside || line.find("= load ") != std::string_view::npos) continue;
    for (size_t at = line.find('@'); at != std::string_view::npos; at = line.find('@', at + 1))
      symbols.insert(SymbolAt(line.substr(at)));
  }
  return symbols;
}

}  // namespace

StrippedModule StripInitializers(std::string_view ir) {
  const std::vector<std::string_view> lines = Split(ir, '\n');
  const std::set<std::string_view> initialized = Initialized(lines);
  StrippedModule module;
  for (const std::string_view line : lines) {
    if (line.starts_with("@llvm.global_ctors ") || line.starts_with("@llvm.global_dtors ")) continue;
    const size_t keyword = line.starts_with('@') && initialized.contains(SymbolAt(line))
                               ? line.find(" global ")
                               : std::string_view::npos;
    if (keyword < line.find('"')) {
      // This keeps the optimiser from folding the variable away, so that a use of it shows after linking.
      module.ir.append(line.substr(0, keyword))
          .append(" externally_initialized")
          .append(line.substr(keyword));
      module.uninitialized.emplace(SymbolAt(line));
    } else {
      module.ir += line;
    }
    module.ir += '\n';
  }
  return module;
}

}  // namespace pemsim
