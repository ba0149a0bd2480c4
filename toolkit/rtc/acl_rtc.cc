// libacl_rtc.so: the compiler driver behind the aclrtc calls.
#include <fmt/core.h>

#include <map>

#include "acl/acl_rt_compile.h"
#include "sim/files.h"
#include "sim/finding.h"
#include "toolkit/driver/compiler.h"

namespace pemsim {
namespace {

constexpr std::string_view kSymbolMark = "pemsim symbol of ";

struct Program {
  std::string name;
  std::string source;
  std::map<std::string, std::string> headers;
  std::map<std::string, std::string, std::less<>> symbols;  // By name expression.
  std::string binary;
  std::string log;
};

Installation OfThisLibrary() { return Installation::OfLibrary(reinterpret_cast<void*>(&OfThisLibrary)); }

// Instantiates each expression, and has the assembler spell out its symbol.
std::string SymbolRecords(const Program& program) {
  std::string text =
      "\n#ifdef __PEMSIM_DEVICE__\n__attribute__((used, retain)) static void __pemsim_symbols() {\n";
  int index = 0;
  for (const auto& [expression, symbol] : program.symbols) {
    text +=
        fmt::format(R"x(asm(".pushsection .pemsim.symbols; .asciz \"{}{}:%0\"; .popsection" : : "s"(&{}));)x"
                    "\n",
                    kSymbolMark, index++, expression.substr(expression.starts_with('&') ? 1 : 0));
  }
  return text + "}\n#endif\n";
}

void ReadSymbols(Program& program) {
  int index = 0;
  for (auto& [expression, symbol] : program.symbols) {
    const std::string heading = fmt::format("{}{}:", kSymbolMark, index++);
    const size_t at = program.binary.find(heading);
    if (at == std::string::npos) throw UserError(fmt::format("{} names no kernel", expression));
    symbol = program.binary.c_str() + at + heading.size();
  }
}

void Build(Program& program, std::vector<std::string> arguments) {
  const TemporaryDirectory folder;
  for (const auto& [name, text] : program.headers) {
    const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
      throw UserError(fmt::format("the header name \"{}\" must be a relative path without \"..\"", name));
    std::filesystem::create_directories((folder.path() / relative).parent_path());
    ReplaceFile(folder.path() / relative, text);
  }
  const std::string source =
      folder.path() / std::filesystem::path(program.name).filename().replace_extension(".asc");
  ReplaceFile(source, program.source + SymbolRecords(program));
  arguments.insert(arguments.end(), {"--device-only", "-I", folder.path(), source, "-o", source + ".o"});
  const CompileOptions options = ParseCompileOptions(arguments);
  Compile(OfThisLibrary(), options);
  program.binary = ReadFile(options.output);
  ReadSymbols(program);
}

// Runs `body` on the program, unless it or one of the other pointers is null.
template <class Body>
aclError With(aclrtcProg prog, std::initializer_list<const void*> pointers, const Body& body) {
  for (const void* pointer : pointers) {
    if (pointer == nullptr) return ACL_ERROR_RTC_INVALID_INPUT;
  }
  if (prog == nullptr) return ACL_ERROR_RTC_INVALID_PROG;
  body(*static_cast<Program*>(prog));
  return ACL_SUCCESS;
}

}  // namespace
}  // namespace pemsim

using pemsim::Program;
using pemsim::With;

aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders,
                          const char** headers, const char** includeNames) {
  if (prog == nullptr || src == nullptr || numHeaders < 0) return ACL_ERROR_RTC_INVALID_INPUT;
  Program program{name == nullptr || *name == '\0' ? "default_program" : name, src};
  for (int i = 0; i < numHeaders; ++i) {
    if (headers == nullptr || includeNames == nullptr || headers[i] == nullptr || includeNames[i] == nullptr)
      return ACL_ERROR_RTC_INVALID_INPUT;
    program.headers[includeNames[i]] = headers[i];
  }
  *prog = new Program(std::move(program));
  return ACL_SUCCESS;
}

aclError aclrtcDestroyProg(aclrtcProg* prog) {
  if (prog == nullptr || *prog == nullptr) return ACL_ERROR_RTC_INVALID_PROG;
  delete static_cast<Program*>(*prog);
  *prog = nullptr;
  return ACL_SUCCESS;
}

aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpr) {
  return With(prog, {nameExpr}, [&](Program& program) { program.symbols[nameExpr]; });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
  if (prog == nullptr) return ACL_ERROR_RTC_INVALID_PROG;
  if (numOptions < 0 || (numOptions > 0 && options == nullptr)) return ACL_ERROR_RTC_INVALID_INPUT;
  Program& program = *static_cast<Program*>(prog);
  program.log.clear();
  try {
    pemsim::Build(program, {options, options + numOptions});
    return ACL_SUCCESS;
  } catch (const std::exception& error) {
    program.binary.clear();
    program.log = error.what();
    return ACL_ERROR_RTC_COMPILATION;
  }
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpr, const char** manglingName) {
  bool found = false;
  const aclError error =
      With(prog, {nameExpr, static_cast<const void*>(manglingName)}, [&](const Program& program) {
        const auto symbol = program.symbols.find(nameExpr);
        found = symbol != program.symbols.end() && !symbol->second.empty();
        if (found) *manglingName = symbol->second.c_str();
      });
  return error == ACL_SUCCESS && !found ? ACL_ERROR_RTC_NAME_EXPR_NOT_VALID : error;
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
  return With(prog, {binDataSizeRet},
              [&](const Program& program) { *binDataSizeRet = program.binary.size(); });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
  return With(prog, {binData},
              [&](const Program& program) { program.binary.copy(binData, program.binary.size()); });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
  return With(prog, {logSizeRet}, [&](const Program& program) { *logSizeRet = program.log.size() + 1; });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
  return With(prog, {log},
              [&](const Program& program) { log[program.log.copy(log, program.log.size())] = '\0'; });
}
