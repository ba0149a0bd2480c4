// mstx: the table of calls, which a tool in MSTX_INJECTION_PATH may take over.
#define MSTX_NO_IMPL
#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <mutex>

#include "mstx/ms_tools_ext.h"
#include "runtime/runtime.h"
#include "support/text.h"

namespace {

using pemsim::Runtime;

void Mark(mstxDomainHandle_t domain, const char* message, aclrtStream stream) {
  Runtime::Call("mstxMarkA", [&](Runtime& runtime) { runtime.markers.Mark(domain, message, stream); });
}

mstxRangeId Start(mstxDomainHandle_t domain, const char* message, aclrtStream stream) {
  mstxRangeId id = MSTX_INVALID_ID;
  Runtime::Call("mstxRangeStartA",
                [&](Runtime& runtime) { id = runtime.markers.Start(domain, message, stream); });
  return id;
}

void End(mstxRangeId id) {
  Runtime::Call("mstxRangeEnd", [&](Runtime& runtime) { runtime.markers.End(id); });
}

void GetToolId(uint64_t* id) {
  Runtime::Call("mstxGetToolId", [&](Runtime& runtime) {
    const uint64_t otherwise = Runtime::observer() != nullptr ? MSTX_TOOL_MSPROF_ID : MSTX_TOOL_INVALID_ID;
    pemsim::Out(id, "id") = runtime.session() ? MSTX_TOOL_MSOPPROF_ID : otherwise;
  });
}

mstxDomainHandle_t CreateDomain(const char* name) {
  void* domain = nullptr;
  Runtime::Call("mstxDomainCreateA", [&](Runtime& runtime) { domain = runtime.markers.CreateDomain(name); });
  return static_cast<mstxDomainHandle_t>(domain);
}

void DestroyDomain(mstxDomainHandle_t domain) {
  Runtime::Call("mstxDomainDestroy", [&](Runtime& runtime) { runtime.markers.DestroyDomain(domain); });
}

constexpr unsigned kSlots = 6;
std::array<std::array<mstxFuncPointer, kSlots>, MSTX_API_MODULE_SIZE> functions;
std::array<std::array<mstxFuncPointer*, kSlots>, MSTX_API_MODULE_SIZE> tables;

#define PEMSIM_SLOT(module, slot, Result, name, parameters, arguments)                       \
  [[maybe_unused]] void Set_##name(Result(*function) parameters) {                           \
    functions[MSTX_API_MODULE_##module][slot] = reinterpret_cast<mstxFuncPointer>(function); \
  }
PEMSIM_MSTX_CALLS(PEMSIM_SLOT)
#undef PEMSIM_SLOT

int GetTable(mstxFuncModule module, mstxFuncTable* table, unsigned* size) {
  if (module <= MSTX_API_MODULE_INVALID || module >= MSTX_API_MODULE_SIZE || table == nullptr ||
      size == nullptr)
    return MSTX_FAIL;
  for (unsigned slot = 0; slot < kSlots; ++slot) tables[module][slot] = &functions[module][slot];
  *table = tables[module].data();
  *size = kSlots;
  return MSTX_SUCCESS;
}

void Inject(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* entry = library == nullptr ? nullptr : dlsym(library, "InitInjectionMstx");
  if (entry == nullptr) {
    fmt::print(stderr, "pemsim: warning: MSTX_INJECTION_PATH is passed over: {}\n", dlerror());
  } else if (reinterpret_cast<int (*)(mstxGetModuleFuncTableFunc)>(entry)(GetTable) != MSTX_SUCCESS) {
    fmt::print(stderr, "pemsim: warning: InitInjectionMstx of {} failed\n", path);
  }
}

void FillTable() {
  Set_mstxMarkA([](const char* message, aclrtStream stream) { Mark(nullptr, message, stream); });
  Set_mstxRangeStartA(
      [](const char* message, aclrtStream stream) { return Start(nullptr, message, stream); });
  Set_mstxRangeEnd(End);
  Set_mstxGetToolId(GetToolId);
  Set_mstxDomainCreateA(CreateDomain);
  Set_mstxDomainDestroy(DestroyDomain);
  Set_mstxDomainMarkA(Mark);
  Set_mstxDomainRangeStartA(Start);
  Set_mstxDomainRangeEnd([](mstxDomainHandle_t /*domain*/, mstxRangeId id) { End(id); });
  // Scripts for a card name libmspti.so there, which needs no injection here.
  const std::optional<std::string> path = pemsim::Environment("MSTX_INJECTION_PATH");
  if (path && !path->ends_with("libmspti.so")) Inject(*path);
}

}  // namespace

ACL_FUNC_VISIBILITY mstxFuncPointer pemsimMstxFunction(mstxFuncModule module, unsigned slot) {
  static std::once_flag filled;
  std::call_once(filled, FillTable);
  return functions[module][slot];
}

#define PEMSIM_EXPORT(module, slot, Result, name, parameters, arguments)                          \
  Result name parameters {                                                                        \
    const mstxFuncPointer taker = pemsimMstxFunction(MSTX_API_MODULE_##module, slot);             \
    return taker != nullptr ? reinterpret_cast<Result(*) parameters>(taker) arguments : Result(); \
  }
PEMSIM_MSTX_CALLS(PEMSIM_EXPORT)
#undef PEMSIM_EXPORT
