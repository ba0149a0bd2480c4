// opdev/*.h: what a project's hand-written aclnn calls are made of.
#pragma once

#include <bitset>

#include "acl/acl.h"
#include "call.h"
#include "host.h"
#include "pemsim/aclnn/layout_steps.h"
#include "pemsim/aclnn/type_rules.h"
#include "runtime/rt_ffts.h"
#include "system_log.h"

namespace op {

using SocVersion = platform_ascendc::SocVersion;

enum class OpImplMode : uint32_t {
  IMPL_MODE_DEFAULT = 1,
  IMPL_MODE_HIGH_PERFORMANCE = 2,
  IMPL_MODE_HIGH_PRECISION = 4,
  IMPL_MODE_ENABLE_FLOAT32_EXECUTION = 32,
  IMPL_MODE_ENABLE_HI_FLOAT32_EXECUTION = 64,
  IMPL_MODE_KEEP_FP16 = 128
};
enum CoreType : uint8_t { AI_CORE, AI_CPU };
enum class OpExecMode : uint32_t { OP_EXEC_MODE_DEFAULT, OP_EXEC_MODE_HF32 };

class PlatformInfo : public platform_ascendc::PlatformAscendC {
 public:
  PlatformInfo() : PlatformAscendC(nullptr) {}

  std::string GetSocLongVersion() const { return aclrtGetSocName(); }
  int64_t GetBlockSize() const { return 32; }
  uint32_t GetCubeCoreNum() const { return GetCoreNumAic(); }
  uint32_t GetVectorCoreNum() const { return GetCoreNumAiv(); }
  bool Valid() const { return true; }
  int32_t GetDeviceId() const {
    int32_t device = 0;
    aclrtGetDevice(&device);
    return device;
  }
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
  static const PlatformInfo platform;
  return platform;
}

inline ge::AscendString ToString(const std::string& text) { return text.c_str(); }
inline ge::AscendString ToString(SocVersion version) {
  return version == SocVersion::ASCEND910B ? "Ascend910B" : "another chip";
}

// Whether the view lies within its storage.
inline bool Validate(const aclTensor* tensor) {
  if (tensor->IsEmpty()) return true;
  int64_t lowest = tensor->GetViewOffset();
  int64_t highest = lowest;
  for (size_t i = 0; i < tensor->GetViewShape().GetDimNum(); ++i) {
    const int64_t reach = (tensor->GetViewShape().GetDim(i) - 1) * tensor->GetViewStrides()[i];
    (reach < 0 ? lowest : highest) += reach;
  }
  return lowest >= 0 && highest < tensor->GetStorageShape().GetShapeSize();
}

// A tensor on the host is copied to the device when a kernel first needs it.
inline const aclTensor* CopyToNpu(const aclTensor* src, aclOpExecutor* /*executor*/) { return src; }
inline const aclTensor* CopyToNpuSync(const aclTensor* src, aclOpExecutor* /*executor*/) { return src; }
inline aclnnStatus CopyNpuToNpu(const aclTensor* src, const aclTensor* dst, aclOpExecutor* executor) {
  return l0op::ViewCopy(src, dst, executor) == nullptr ? ACLNN_ERR_INNER : ACLNN_SUCCESS;
}

}  // namespace op

namespace pemsim::aclnn {
// Some calls name the kind of core, which is always that one.
template <class... Parts>
Call Merged(op::CoreType /*core*/, const Parts&... parts) {
  return Merged(parts...);
}
}  // namespace pemsim::aclnn

#define ACLNN_MAX_SHAPE_RANK 8

#define OP_INPUT(...) ::pemsim::aclnn::Call().Inputs({__VA_ARGS__})
#define OP_OUTPUT(...) ::pemsim::aclnn::Call().Outputs({__VA_ARGS__})
#define OP_ATTR(...) ::pemsim::aclnn::Call().Attributes({__VA_ARGS__})
#define OP_EMPTY_ARG nullptr
// The definition and the tiling already say what these would.
#define OP_ATTR_NAMES(...) ::pemsim::aclnn::Call()
#define OP_OPTION(...) ::pemsim::aclnn::Call()
#define OP_MODE(...) ::pemsim::aclnn::Call()
#define OP_OUTSHAPE(...) ::pemsim::aclnn::Call()

#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...)                                                        \
  ::pemsim::aclnn::AddOperator(*pemsimOperatorLibrary(), #Type, ::pemsim::aclnn::Merged(__VA_ARGS__), \
                               executor)
#define INFER_SHAPE(Type, ...) \
  ::pemsim::aclnn::InferOperatorShapes(*pemsimOperatorLibrary(), #Type, ::pemsim::aclnn::Merged(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICPU(Type, ...)                                                              \
  ::pemsim::aclnn::Attempt(#Type, [] {                                                                     \
    throw ::pemsim::aclnn::Failure(ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "AI CPU kernels are not supported"); \
  })

namespace op::internal {
struct AicpuTaskSpace {
  template <class... Arguments>
  explicit AicpuTaskSpace(const Arguments&... /*arguments*/) {}
};
}  // namespace op::internal

namespace ge {
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };
}  // namespace ge

// These feed the vendor's own tracing.
#define OP_TYPE_REGISTER(Type)
#define L0_DFX(...)
#define L2_DFX_PHASE_1(...)
#define L2_DFX_PHASE_2(...)

#undef OP_LOGE
#define OP_LOGD(...) PEMSIM_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) PEMSIM_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) PEMSIM_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(status, ...) PEMSIM_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE

#define OP_CHECK(condition, log, action) \
  do {                                   \
    if (!(condition)) {                  \
      log;                               \
      action;                            \
    }                                    \
  } while (false)
#define OP_CHECK_NO_RETURN(condition, log) OP_CHECK(condition, log, )
#define CHECK_COND(condition, result, ...) OP_CHECK(condition, OP_LOGE(result, __VA_ARGS__), return result)
#define CHECK_RET(condition, result) CHECK_COND(condition, result, "%s does not hold", #condition)
#define CHECK_RET_CODE(call, ...)                                           \
  do {                                                                      \
    const aclnnStatus pemsim_status = (call);                               \
    CHECK_COND(pemsim_status == ACLNN_SUCCESS, pemsim_status, __VA_ARGS__); \
  } while (false)
