/* Setting aclnn up. This compiles as C and as C++11. */
#pragma once

#include "acl_meta.h"

#ifndef ACLNN_API
#define ACLNN_API __attribute__((visibility("default")))
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char* configPath);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

/* The second half of every generated call. Programs do not call this themselves. */
ACL_FUNC_VISIBILITY aclnnStatus pemsimRunExecutor(const char* function, void* workspace,
                                                  uint64_t workspaceSize, aclOpExecutor* executor,
                                                  aclrtStream stream);
