/* mstx: marks and ranges that a program names for whichever tool is attached. This compiles as C and as
 * C++11. It needs no library: without AscendCL in the process, every call does nothing. With MSTX_NO_IMPL it
 * only declares the calls, for libms_tools_ext.so. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MSTX_SUCCESS 0
#define MSTX_FAIL 1
#define MSTX_INVALID_ID 0

#define MSTX_TOOL_INVALID_ID 0x0
#define MSTX_TOOL_MSPROF_ID 0x1000
#define MSTX_TOOL_MSOPPROF_ID 0x1001
#define MSTX_TOOL_MSSANITIZER_ID 0x1002
#define MSTX_TOOL_MSLEAKS_ID 0x1003

typedef void* aclrtStream;
typedef uint64_t mstxRangeId;
typedef struct mstxDomainRegistration_st* mstxDomainHandle_t;
static const mstxDomainHandle_t globalDomain = NULL; /* NOLINT(misc-misplaced-const,modernize-use-nullptr) */

/* Descriptions of a program's own memory pools. Only a tool in MSTX_INJECTION_PATH reads them. */
typedef struct mstxMemHeap_st* mstxMemHeapHandle_t;
typedef struct mstxMemRegion_st* mstxMemRegionHandle_t;
typedef enum { MSTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR = 0 } mstxMemHeapUsageType;
typedef enum { MSTX_MEM_TYPE_VIRTUAL_ADDRESS = 0 } mstxMemType;
typedef enum {
  MSTX_MEM_REGION_REF_TYPE_POINTER = 0,
  MSTX_MEM_REGION_REF_TYPE_HANDLE = 1
} mstxMemRegionRefType;

typedef struct mstxMemVirtualRangeDesc_t {
  uint32_t deviceId;
  const void* ptr;
  uint64_t size;
} mstxMemVirtualRangeDesc_t;

typedef struct mstxMemHeapDesc_t {
  mstxMemHeapUsageType usage;
  mstxMemType type;
  const void* typeSpecificDesc;
} mstxMemHeapDesc_t;

typedef struct mstxMemRegionsRegisterBatch_t {
  mstxMemHeapHandle_t heap;
  mstxMemType regionType;
  size_t regionCount;
  const void* regionDescArray;
  mstxMemRegionHandle_t* regionHandleArrayOut;
} mstxMemRegionsRegisterBatch_t;

typedef struct mstxMemRegionRef_t {
  mstxMemRegionRefType refType;
  union {
    const void* pointer;
    mstxMemRegionHandle_t handle;
  };
} mstxMemRegionRef_t;

typedef struct mstxMemRegionsUnregisterBatch_t {
  size_t refCount;
  const mstxMemRegionRef_t* refArray;
} mstxMemRegionsUnregisterBatch_t;

#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_NONE 0x00
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_READ 0x01
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_WRITE 0x02
#define MSTX_MEM_PERMISSIONS_REGION_FLAGS_SHARED 0x04

typedef struct mstxMemPermissionsAssignRegionsDesc_t {
  uint32_t flags;
  mstxMemRegionRef_t region;
} mstxMemPermissionsAssignRegionsDesc_t;

typedef struct mstxMemPermissionsAssignBatch_t {
  size_t regionCount;
  const mstxMemPermissionsAssignRegionsDesc_t* regionDescArray;
} mstxMemPermissionsAssignBatch_t;

/* The library in MSTX_INJECTION_PATH defines `int InitInjectionMstx(mstxGetModuleFuncTableFunc)`. It takes a
 * call over by storing its own function through `table[slot]`. */
typedef enum {
  MSTX_API_MODULE_INVALID = 0,
  MSTX_API_MODULE_CORE = 1,
  MSTX_API_MODULE_CORE_DOMAIN = 2,
  MSTX_API_MODULE_CORE_MEM = 3,
  MSTX_API_MODULE_SIZE = 4,
  MSTX_API_MODULE_FORCE_INT = 0x7fffffff
} mstxFuncModule;
typedef void (*mstxFuncPointer)(void);
typedef mstxFuncPointer** mstxFuncTable;
typedef int (*mstxGetModuleFuncTableFunc)(mstxFuncModule module, mstxFuncTable* table, unsigned int* size);

/* X(module, slot, result, name, parameters, arguments). A message must be shorter than 255 bytes. With a
 * stream, a mark or range is also recorded when the stream comes to it. A null domain is the one called
 * "default". */
/* clang-format off */
#define PEMSIM_MSTX_CALLS(X)                                                                                   \
  X(CORE, 1, void, mstxMarkA, (const char* message, aclrtStream stream), (message, stream))                    \
  X(CORE, 2, mstxRangeId, mstxRangeStartA, (const char* message, aclrtStream stream), (message, stream))       \
  X(CORE, 3, void, mstxRangeEnd, (mstxRangeId id), (id))                                                       \
  X(CORE, 4, void, mstxGetToolId, (uint64_t* id), (id))                                                        \
  X(CORE_DOMAIN, 1, mstxDomainHandle_t, mstxDomainCreateA, (const char* name), (name))                         \
  X(CORE_DOMAIN, 2, void, mstxDomainDestroy, (mstxDomainHandle_t domain), (domain))                            \
  X(CORE_DOMAIN, 3, void, mstxDomainMarkA,                                                                     \
    (mstxDomainHandle_t domain, const char* message, aclrtStream stream), (domain, message, stream))           \
  X(CORE_DOMAIN, 4, mstxRangeId, mstxDomainRangeStartA,                                                        \
    (mstxDomainHandle_t domain, const char* message, aclrtStream stream), (domain, message, stream))           \
  X(CORE_DOMAIN, 5, void, mstxDomainRangeEnd, (mstxDomainHandle_t domain, mstxRangeId id), (domain, id))       \
  X(CORE_MEM, 1, mstxMemHeapHandle_t, mstxMemHeapRegister,                                                     \
    (mstxDomainHandle_t domain, const mstxMemHeapDesc_t* desc), (domain, desc))                                \
  X(CORE_MEM, 2, void, mstxMemHeapUnregister,                                                                  \
    (mstxDomainHandle_t domain, mstxMemHeapHandle_t heap), (domain, heap))                                     \
  X(CORE_MEM, 3, void, mstxMemRegionsRegister,                                                                 \
    (mstxDomainHandle_t domain, const mstxMemRegionsRegisterBatch_t* desc), (domain, desc))                    \
  X(CORE_MEM, 4, void, mstxMemRegionsUnregister,                                                               \
    (mstxDomainHandle_t domain, const mstxMemRegionsUnregisterBatch_t* desc), (domain, desc))                  \
  X(CORE_MEM, 5, void, mstxMemPermissionsAssign,                                                               \
    (mstxDomainHandle_t domain, const mstxMemPermissionsAssignBatch_t* desc), (domain, desc))
/* clang-format on */

#ifdef MSTX_NO_IMPL
#define PEMSIM_MSTX_CALL(module, slot, Result, name, parameters, arguments) \
  __attribute__((visibility("default"))) Result name parameters;
#else
/* AscendCL defines it. It gives null for a call that no tool takes. */
__attribute__((weak, visibility("default"))) mstxFuncPointer pemsimMstxFunction(mstxFuncModule module,
                                                                                unsigned slot);

#define PEMSIM_MSTX_CALL(module, slot, Result, name, parameters, arguments)          \
  static inline Result name parameters {                                             \
    const mstxFuncPointer taker =                                                    \
        pemsimMstxFunction ? pemsimMstxFunction(MSTX_API_MODULE_##module, slot) : 0; \
    return taker ? ((Result(*) parameters)taker)arguments : (Result)0;               \
  }
#endif
PEMSIM_MSTX_CALLS(PEMSIM_MSTX_CALL) /* NOLINT(modernize-use-nullptr): it is C too. */
#undef PEMSIM_MSTX_CALL

#ifdef __cplusplus
}
#endif
