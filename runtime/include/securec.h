/* The bounds-checked C library calls that host programs use. On failure a destination string is left empty.
 */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl_base.h"

typedef int errno_t;

#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL
#define SECUREC_STRING_MAX_LEN 0x7fffffffUL

/* These return EOK, EINVAL for a null pointer, or ERANGE if the destination is too small. */
ACL_FUNC_VISIBILITY errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count);
ACL_FUNC_VISIBILITY errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count);
ACL_FUNC_VISIBILITY errno_t memset_s(void* dest, size_t destMax, int c, size_t count);
ACL_FUNC_VISIBILITY errno_t strcpy_s(char* dest, size_t destMax, const char* src);
ACL_FUNC_VISIBILITY errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count);
ACL_FUNC_VISIBILITY errno_t strcat_s(char* dest, size_t destMax, const char* src);

/* These return the length, or -1 if the text does not fit. Those with a count keep what does. */
ACL_FUNC_VISIBILITY int sprintf_s(char* dest, size_t destMax, const char* format, ...);
ACL_FUNC_VISIBILITY int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...);
ACL_FUNC_VISIBILITY int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format,
                                    va_list arguments);

/* Each %s, %c and %[ takes its buffer's size after the buffer. */
ACL_FUNC_VISIBILITY int sscanf_s(const char* buffer, const char* format, ...);
