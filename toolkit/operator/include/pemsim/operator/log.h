// log/log.h: the logging and checking macros of op_host code. Their first argument names the operator.
#pragma once

#include "host.h"
#include "system_log.h"
#include "utilities.h"

namespace pemsim::aclnn {

template <class... Parts>
std::string Listed(const Parts&... parts) {
  std::ostringstream text;
  ((text << "; " << parts), ...);
  return text.str();
}

}  // namespace pemsim::aclnn

#undef OP_LOGE
#define OP_LOGD(subject, ...) PEMSIM_LOG(DLOG_DEBUG, ##__VA_ARGS__)
#define OP_LOGI(subject, ...) PEMSIM_LOG(DLOG_INFO, ##__VA_ARGS__)
#define OP_LOGW(subject, ...) PEMSIM_LOG(DLOG_WARN, ##__VA_ARGS__)
#define OP_LOGE(subject, ...) PEMSIM_LOG(DLOG_ERROR, ##__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define OP_EVENT OP_LOGI
#define OP_LOG_FULL(level, subject, ...) PEMSIM_LOG(level, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (false)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT OP_CHECK_NULL_WITH_CONTEXT
#define OP_LOGE_IF(condition, result, subject, ...) \
  OP_CHECK_IF(condition, OP_LOGE(subject, __VA_ARGS__), return result)

// The arguments are the argument's name, what was found, and then what was expected or why it is wrong.
#define PEMSIM_LOG_INVALID(what, subject, ...) \
  OP_LOGE(subject, "invalid " what "%s", ::pemsim::aclnn::Listed(__VA_ARGS__).c_str())
#define OP_LOGE_WITH_INVALID_INPUT(...) PEMSIM_LOG_INVALID("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) PEMSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) PEMSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) PEMSIM_LOG_INVALID("type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) PEMSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) PEMSIM_LOG_INVALID("attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) PEMSIM_LOG_INVALID("attribute size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) PEMSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_DTYPE(...) PEMSIM_LOG_INVALID("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_FORMAT(...) PEMSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_SHAPE(...) PEMSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) PEMSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) PEMSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_CONFIG(...) PEMSIM_LOG_INVALID("setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) PEMSIM_LOG_INVALID("list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) PEMSIM_LOG_INVALID("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) PEMSIM_LOG_INVALID("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM
