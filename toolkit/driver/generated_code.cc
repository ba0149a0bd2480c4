#include "toolkit/driver/generated_code.h"

#include <fmt/core.h>

#include "isa/binary/bundle.h"
#include "isa/binary/elf_file.h"
#include "support/files.h"
#include "support/text.h"
#include "toolkit/driver/compiler.h"

namespace pemsim {
namespace {

namespace fs = std::filesystem;

std::string SectionOfSymbol(size_t index) { return fmt::format(".pemsim.symbol.{}", index); }

// Instantiates each kernel, and has the assembler spell out its symbol in a section of its own.
std::string SymbolRecords(const std::vector<std::string>& kernel_names) {
  std::string text = "\n__attribute__((used, retain)) static void __pemsim_symbols() {\n";
  for (size_t index = 0; const std::string& name : kernel_names) {
    text += fmt::format(R"x(asm(".pushsection {}; .ascii \"%0\"; .popsection" : : "s"(&{}));)x"
                        "\n",
                        SectionOfSymbol(index++), name.substr(name.starts_with('&') ? 1 : 0));
  }
  return text + "}\n";
}

std::string SymbolAt(const Bundle& bundle, size_t index) {
  const std::string& vector_code = bundle.elf[Index(CoreKind::kVector)];
  const ElfFile file(vector_code.empty() ? bundle.elf[Index(CoreKind::kCube)] : vector_code);
  return SectionBytes(file.get(), SectionOfSymbol(index));
}

void WriteHeader(const fs::path& folder, const std::string& name, const std::string& text) {
  const fs::path relative = fs::path(name).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
    throw UserError(fmt::format("the header name \"{}\" must be a relative path without \"..\"", name));
  fs::create_directories((folder / relative).parent_path());
  ReplaceFile(folder / relative, text);
}

}  // namespace

GeneratedBinary CompileGenerated(const Installation& installation, const GeneratedCode& code) {
  const TemporaryDirectory folder;
  for (const auto& [name, text] : code.headers) WriteHeader(folder.path(), name, text);
  const std::string source = folder.path() / fs::path(code.name).filename().replace_extension(".asc");
  ReplaceFile(source, code.source + SymbolRecords(code.kernel_names));

  std::vector<std::string> arguments = code.options;
  arguments.insert(arguments.end(), {"--device-only", "-I", folder.path(), source, "-o", source + ".o"});
  const CompileOptions options = ParseCompileOptions(arguments);
  Compile(installation, options);

  GeneratedBinary binary{ReadFile(options.output)};
  const Bundle bundle = ParseBundle(binary.bundle);
  for (size_t index = 0; const std::string& name : code.kernel_names) {
    binary.symbols[name] = SymbolAt(bundle, index++);
    if (binary.symbols[name].empty()) throw UserError(fmt::format("{} names no kernel", name));
  }
  return binary;
}

}  // namespace pemsim
