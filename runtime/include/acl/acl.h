/* AscendCL, as far as pemsim has it. This compiles as C and as C++11. */
#pragma once

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_rt.h"

ACL_FUNC_VISIBILITY aclError aclInit(const char* configPath);
ACL_FUNC_VISIBILITY aclError aclFinalize(void);
ACL_FUNC_VISIBILITY aclError aclFinalizeReference(uint64_t* refCount);
/* The message of this thread's last failed call, or null. Reading it clears it. */
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);
