// A tool for MSTX_INJECTION_PATH, which takes marks over.
#include <cstdio>

#include "mstx/ms_tools_ext.h"

extern "C" __attribute__((visibility("default"))) int InitInjectionMstx(
    mstxGetModuleFuncTableFunc get_table) {
  mstxFuncTable table = nullptr;
  unsigned size = 0;
  if (get_table(MSTX_API_MODULE_CORE, &table, &size) != MSTX_SUCCESS) return MSTX_FAIL;
  *table[1] = reinterpret_cast<mstxFuncPointer>(
      +[](const char* message, aclrtStream) { std::printf("the tool saw %s\n", message); });
  return MSTX_SUCCESS;
}
