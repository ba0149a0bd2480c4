// libacl_rtc.so: the compiler driver behind the aclrtc calls.
#include "acl/acl_rt_compile.h"
#include "sim/finding.h"
#include "toolkit/driver/generated_code.h"

namespace pemsim {
namespace {

struct Program {
  GeneratedCode code;
  GeneratedBinary binary;
  std::string log;
};

Installation OfThisLibrary() { return Installation::OfLibrary(reinterpret_cast<void*>(&OfThisLibrary)); }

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
  Program program{{name == nullptr || *name == '\0' ? "default_program" : name, src}};
  for (int i = 0; i < numHeaders; ++i) {
    if (headers == nullptr || includeNames == nullptr || headers[i] == nullptr || includeNames[i] == nullptr)
      return ACL_ERROR_RTC_INVALID_INPUT;
    program.code.headers[includeNames[i]] = headers[i];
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
  return With(prog, {nameExpr}, [&](Program& program) { program.code.kernel_names.emplace_back(nameExpr); });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
  if (prog == nullptr) return ACL_ERROR_RTC_INVALID_PROG;
  if (numOptions < 0 || (numOptions > 0 && options == nullptr)) return ACL_ERROR_RTC_INVALID_INPUT;
  Program& program = *static_cast<Program*>(prog);
  program.log.clear();
  try {
    program.code.options.assign(options, options + numOptions);
    program.binary = CompileGenerated(pemsim::OfThisLibrary(), program.code);
    return ACL_SUCCESS;
  } catch (const std::exception& error) {
    program.binary = {};
    program.log = error.what();
    return ACL_ERROR_RTC_COMPILATION;
  }
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpr, const char** manglingName) {
  bool found = false;
  const aclError error =
      With(prog, {nameExpr, static_cast<const void*>(manglingName)}, [&](const Program& program) {
        const auto symbol = program.binary.symbols.find(nameExpr);
        found = symbol != program.binary.symbols.end();
        if (found) *manglingName = symbol->second.c_str();
      });
  return error == ACL_SUCCESS && !found ? ACL_ERROR_RTC_NAME_EXPR_NOT_VALID : error;
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
  return With(prog, {binDataSizeRet},
              [&](const Program& program) { *binDataSizeRet = program.binary.bundle.size(); });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
  return With(prog, {binData}, [&](const Program& program) {
    program.binary.bundle.copy(binData, program.binary.bundle.size());
  });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
  return With(prog, {logSizeRet}, [&](const Program& program) { *logSizeRet = program.log.size() + 1; });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
  return With(prog, {log},
              [&](const Program& program) { log[program.log.copy(log, program.log.size())] = '\0'; });
}
