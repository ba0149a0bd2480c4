// Reaching a tensor's elements.
#include <cstring>
#include <map>
#include <mutex>

#include "acl/acl.h"
#include "pemsim/aclnn/values.h"
#include "pemsim/embedding.h"

using pemsim::aclnn::Failure;
using pemsim::aclnn::RequireSuccess;

namespace {

void* Advanced(void* start, const aclTensor& tensor) {
  return start == nullptr ? nullptr
                          : static_cast<char*>(start) + ge::GetSizeInBytes(tensor.offset, tensor.type);
}

// The bytes from a tensor's first element to its last.
std::string ReadSpan(const aclTensor& tensor) {
  int64_t last = 0;
  for (size_t i = 0; i < tensor.strides.size(); ++i) last += (tensor.view_shape[i] - 1) * tensor.strides[i];
  std::string span(tensor.IsContiguous() ? tensor.Bytes() : ge::GetSizeInBytes(last + 1, tensor.type), '\0');
  RequireSuccess(pemsimAwaitQueuedWork(), "wait for queued work");
  RequireSuccess(
      pemsimCopyUntimed(span.data(), tensor.DeviceAddress(), span.size(), ACL_MEMCPY_DEVICE_TO_HOST),
      "read a tensor");
  return span;
}

// Calls `copy` with each element's offset in the span, its offset in row-major order, and its size.
template <class Copy>
void ForEachElement(const aclTensor& tensor, const Copy& copy) {
  const int64_t size = pemsim::ElementTypeOf(tensor.type).bits / 8;
  if (size == 0) throw Failure(ACLNN_ERR_PARAM_INVALID, "elements of less than a byte must be contiguous");
  for (int64_t index = 0, count = tensor.Numel(); index < count; ++index) {
    int64_t place = 0;
    int64_t rest = index;
    for (size_t i = tensor.strides.size(); i-- > 0; rest /= tensor.view_shape[i])
      place += rest % tensor.view_shape[i] * tensor.strides[i];
    copy(place * size, index * size, size);
  }
}

}  // namespace

bool op::IsPrivateFormat(Format format) {
  return !std::ranges::count(
      std::array{ge::FORMAT_ND, ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_HWCN, ge::FORMAT_NDHWC,
                 ge::FORMAT_NCDHW, ge::FORMAT_DHWCN, ge::FORMAT_NC, ge::FORMAT_NCL},
      format);
}

void* pemsim::aclnn::DeviceConstant(const std::string& bytes) {
  // Kernels read small arguments in whole blocks, and tilings by their own idea of the struct.
  constexpr size_t kSpareBytes = 4096;
  static std::recursive_mutex mutex;  // A tool's callback may run an operator.
  static auto& by_device = *new std::map<int32_t, std::map<std::string, void*>>;
  int32_t device = 0;
  RequireSuccess(aclrtGetDevice(&device), "find the device");
  const std::lock_guard lock(mutex);
  std::map<std::string, void*>& constants = by_device[device];
  if (const auto known = constants.find(bytes); known != constants.end()) return known->second;
  void* address = nullptr;
  const std::string padded = bytes + std::string(kSpareBytes, '\0');
  RequireSuccess(aclrtMalloc(&address, padded.size(), ACL_MEM_MALLOC_HUGE_FIRST),
                 "allocate a kernel's argument");
  RequireSuccess(pemsimCopyUntimed(address, padded.data(), padded.size(), ACL_MEMCPY_HOST_TO_DEVICE),
                 "copy a kernel's argument");
  return constants[bytes] = address;
}

void* aclTensor::GetData() const {
  return Advanced(storage->place == Storage::Place::kHost ? storage->host_bytes.data() : storage->address,
                  *this);
}

void* aclTensor::DeviceAddress() const {
  if (storage->place != Storage::Place::kHost) return GetData();
  return Advanced(pemsim::aclnn::DeviceConstant(storage->host_bytes), *this);
}

bool aclTensor::IsContiguous() const {
  if (IsEmpty() || op::IsPrivateFormat(storage_format)) return true;
  int64_t expected = 1;
  for (size_t i = strides.size(); i-- > 0; expected *= view_shape[i]) {
    if (view_shape[i] != 1 && strides[i] != expected) return false;
  }
  return true;
}

std::string aclTensor::Read() const {
  if (IsEmpty()) return {};
  std::string span = ReadSpan(*this);
  if (IsContiguous()) return span;
  std::string bytes(Bytes(), '\0');
  ForEachElement(*this, [&](int64_t place, int64_t index, int64_t size) {
    std::memcpy(&bytes[index], &span[place], size);
  });
  return bytes;
}

void aclTensor::Write(std::string_view bytes) const {
  if (IsEmpty()) return;
  std::string span;
  if (!IsContiguous()) {
    span = ReadSpan(*this);
    ForEachElement(*this, [&](int64_t place, int64_t index, int64_t size) {
      std::memcpy(&span[place], &bytes[index], size);
    });
    bytes = span;
  }
  RequireSuccess(pemsimAwaitQueuedWork(), "wait for queued work");
  RequireSuccess(pemsimCopyUntimed(DeviceAddress(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE),
                 "write a tensor");
}
