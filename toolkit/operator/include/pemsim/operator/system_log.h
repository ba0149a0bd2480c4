// The vendor's log calls. Errors go to standard error; ASCEND_GLOBAL_LOG_LEVEL from 0 to 2 adds the rest.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C++" {
#include <type_traits>
}

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16
#define DLOG_TYPE_DEBUG 0
#define DLOG_TYPE_RUN 1

// The vendor's operator libraries get these from their build files.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME "op_host"
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif

enum { FE = 39, GE = 45, TBE = 57, OP = 63, ASCENDCKERNEL = 70 };

inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) {
  const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return (level == DLOG_EVENT ? DLOG_INFO : level) >= (least != nullptr ? std::atoi(least) : DLOG_ERROR);
}

inline int32_t AlogCheckDebugLevel(uint32_t module, int32_t level) {
  return CheckLogLevel(static_cast<int32_t>(module), level);
}

inline int32_t DlogRecord(int32_t module, int32_t level, const char* format, ...) {
  if (CheckLogLevel(module, level) == 0) return 0;
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  va_end(arguments);
  return 0;
}

// Operators ship with calls that lack a format, or that put a subject before it.
extern "C++" {
inline int32_t DlogRecord(int32_t module, int32_t level) {
  return DlogRecord(module, level, "a message with no format");
}
template <class Subject, class... Rest,
          std::enable_if_t<!std::is_convertible_v<Subject, const char*>, int> = 0>
int32_t DlogRecord(int32_t module, int32_t level, const Subject& /*subject*/, const Rest&... rest) {
  return DlogRecord(module, level, rest...);
}
}

#define OpLogSub(module, level, subject, ...) DlogRecord(module, level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, submodule, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define dlog_debug(module, ...) DlogRecord(module, DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) DlogRecord(module, DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) DlogRecord(module, DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)

// These repeat, for the vendor's error codes, what the caller also logs.
#define REPORT_INNER_ERR_MSG(code, ...) DlogRecord(OP, DLOG_INFO, __VA_ARGS__)
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG

// For a macro's body: the message, after the place that it comes from.
#define PEMSIM_LOG(level, ...)                                                                         \
  do {                                                                                                 \
    if (CheckLogLevel(0, level) == 0) break;                                                           \
    std::fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, (level) == DLOG_ERROR ? "error" : "note"); \
    DlogRecord(0, level, ##__VA_ARGS__);                                                               \
  } while (false)
