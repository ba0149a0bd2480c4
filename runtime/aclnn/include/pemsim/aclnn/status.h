// aclnn's error codes, and how a failure reaches the caller.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "aclnn/aclnn_base.h"

#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_RUNTIME_ERROR 361001
#define ACLNN_ERR_INNER 561000
#define ACLNN_ERR_INNER_INFERSHAPE_ERROR 561001
#define ACLNN_ERR_INNER_TILING_ERROR 561002
#define ACLNN_ERR_INNER_FIND_KERNEL_ERROR 561003
#define ACLNN_ERR_INNER_CREATE_EXECUTOR 561101
#define ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR 561102
#define ACLNN_ERR_INNER_NULLPTR 561103
#define ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE 561104
#define ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID 561119

namespace pemsim::aclnn {

class Failure : public std::runtime_error {
 public:
  Failure(aclnnStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  aclnnStatus status() const { return status_; }

 private:
  aclnnStatus status_;
};

// Runs `body`. What it throws is printed after `subject`, kept for aclGetRecentErrMsg, and returned as a
// code.
aclnnStatus Attempt(const std::string& subject, const std::function<void()>& body);

// For the result of an AscendCL call, which has printed its own reason.
inline void RequireSuccess(aclError error, const std::string& what) {
  if (error != ACL_SUCCESS) throw Failure(ACLNN_ERR_RUNTIME_ERROR, "cannot " + what);
}

template <class T>
T& NotNull(T* pointer, const std::string& name) {
  if (pointer == nullptr) throw Failure(ACLNN_ERR_PARAM_NULLPTR, name + " is null");
  return *pointer;
}

}  // namespace pemsim::aclnn
