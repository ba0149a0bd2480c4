/* The older form of aclrtGetHardwareSyncAddr. */
#pragma once

#include "acl/acl_base.h"

typedef int32_t rtError_t;

#define RT_ERROR_NONE 0

ACL_FUNC_VISIBILITY rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len);
