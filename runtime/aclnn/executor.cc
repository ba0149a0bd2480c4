#include "pemsim/aclnn/executor.h"

#include <fmt/core.h>

#include "pemsim/launch.h"

using pemsim::aclnn::Attempt;
using pemsim::aclnn::Failure;
using pemsim::aclnn::NotNull;
using pemsim::aclnn::Number;
using pemsim::aclnn::Storage;

namespace {

uint64_t RoomFor(const Storage& storage) {
  constexpr uint64_t kAlignment = 512;
  return (storage.workspace_bytes + kAlignment - 1) / kAlignment * kAlignment;
}

}  // namespace

aclnnStatus pemsim::aclnn::Attempt(const std::string& subject, const std::function<void()>& body) {
  try {
    body();
    return ACLNN_SUCCESS;
  } catch (const Failure& failure) {
    return pemsimReportFailure(subject.c_str(), failure.status(), failure.what());
  } catch (const std::exception& error) {
    return pemsimReportFailure(subject.c_str(), ACLNN_ERR_INNER, error.what());
  }
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& shape, op::DataType type, op::Format format) {
  return AllocTensor(shape, shape, type, format, format);
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storageShape, const op::Shape& originShape,
                                      op::DataType type, op::Format storageFormat, op::Format originFormat) {
  auto* tensor = New<aclTensor>(originShape, type, originFormat, Storage{Storage::Place::kWorkspace});
  tensor->SetStorageShape(storageShape);
  tensor->SetStorageFormat(storageFormat);
  temporaries.push_back(tensor->storage);
  return tensor;
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& shape, op::DataType type, op::Format format) {
  auto* tensor = New<aclTensor>(shape, type, format, Storage{Storage::Place::kHost});
  tensor->storage->host_bytes.resize(tensor->Bytes());
  return tensor;
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalar* scalar, op::DataType type) {
  const aclScalarList list(&scalar, 1);
  return scalar == nullptr ? nullptr : ConvertToTensor(&list, type);
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalarList* scalars, op::DataType type) {
  if (scalars == nullptr) return nullptr;
  aclTensor* tensor = AllocHostTensor({static_cast<int64_t>(scalars->Size())}, type);
  std::string& bytes = tensor->storage->host_bytes;
  bytes.clear();
  for (const aclScalar* scalar : *scalars)
    bytes +=
        scalar->type == type ? scalar->bytes : pemsim::aclnn::Encoded(type, std::array{scalar->To<Number>()});
  return tensor;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset) {
  auto* view = New<aclTensor>(Use(*tensor));
  view->SetShapes(shape);
  view->SetViewOffset(offset);
  return view;
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& viewShape,
                                     const op::Shape& storageShape, const op::Strides& strides,
                                     int64_t offset) {
  aclTensor* view = CreateView(tensor, viewShape, offset);
  view->SetStorageShape(storageShape);
  view->SetViewStrides(strides);
  return view;
}

aclTensor aclOpExecutor::Use(const aclTensor& tensor) {
  if (tensor.IsFromWorkspace() && tensor.IsContiguous()) {
    uint64_t& room = tensor.storage->workspace_bytes;
    room = std::max<uint64_t>(room, ge::GetSizeInBytes(tensor.offset, tensor.type) + tensor.Bytes());
  }
  return tensor;
}

uint64_t aclOpExecutor::GetWorkspaceSize() const {
  uint64_t bytes = 0;
  for (const auto& temporary : temporaries) bytes += RoomFor(*temporary);
  return bytes;
}

void aclOpExecutor::Run(void* workspace, uint64_t workspace_bytes, aclrtStream stream) {
  if (discarded) {
    throw Failure(ACLNN_ERR_PARAM_INVALID,
                  "the executor has run or been destroyed. To run one again, call "
                  "aclSetAclOpExecutorRepeatable first");
  }
  if (const uint64_t needed = GetWorkspaceSize(); needed > 0) {
    NotNull(static_cast<char*>(workspace), "workspace");
    if (workspace_bytes < needed) {
      throw Failure(ACLNN_ERR_PARAM_INVALID,
                    fmt::format("the workspace has {} bytes, but needs {}", workspace_bytes, needed));
    }
  }
  auto* next = static_cast<char*>(workspace);
  for (const auto& temporary : temporaries) {
    temporary->address = next;
    next += RoomFor(*temporary);
  }
  for (const Step& step : steps) step(stream);
  if (!repeatable) Discard();
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream) {
  return pemsimRunExecutor("aclnn", workspace, workspaceSize, executor, stream);
}

aclnnStatus pemsimRunExecutor(const char* function, void* workspace, uint64_t workspaceSize,
                              aclOpExecutor* executor, aclrtStream stream) {
  return Attempt(function, [&] { NotNull(executor, "executor").Run(workspace, workspaceSize, stream); });
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return Attempt(__func__, [&] { NotNull(executor, "executor").repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return Attempt(__func__, [&] { NotNull(executor, "executor").Discard(); });
}
