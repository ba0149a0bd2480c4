// AscendCL: the tensor descriptions and buffers that aclnn test programs keep their books with.
#include <fmt/core.h>

#include <cstdarg>
#include <numeric>
#include <vector>

#include "acl/acl.h"
#include "graph/types.h"
#include "pemsim/launch.h"

struct aclTensorDesc {
  aclDataType type;
  std::vector<int64_t> dims;
  aclFormat format;
};

struct aclDataBuffer {
  void* data;
  size_t size;
};

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  if (numDims < 0 || (numDims > 0 && dims == nullptr)) return nullptr;
  return new aclTensorDesc{dataType, {dims, dims + numDims}, format};
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return desc == nullptr ? ACL_DT_UNDEFINED : desc->type;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return desc == nullptr ? ACL_FORMAT_UNDEFINED : desc->format;
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return desc == nullptr ? 0 : desc->dims.size(); }

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  if (desc == nullptr) return 0;
  return std::accumulate(desc->dims.begin(), desc->dims.end(), size_t{1}, std::multiplies());
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return ge::GetSizeInBytes(static_cast<int64_t>(aclGetTensorDescElementCount(desc)),
                            static_cast<ge::DataType>(aclGetTensorDescType(desc)));
}

int64_t aclGetTensorDescDim(const aclTensorDesc* desc, size_t index) {
  return index < aclGetTensorDescNumDims(desc) ? desc->dims[index] : -1;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  if (index >= aclGetTensorDescNumDims(desc) || dimSize == nullptr) {
    return pemsimReportFailure(__func__, ACL_ERROR_INVALID_PARAM,
                               fmt::format("there is no dimension {}, or dimSize is null", index).c_str());
  }
  *dimSize = desc->dims[index];
  return ACL_SUCCESS;
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  delete dataBuffer;
  return ACL_SUCCESS;
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
  return dataBuffer == nullptr ? nullptr : dataBuffer->data;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) {
  return dataBuffer == nullptr ? 0 : dataBuffer->size;
}

uint32_t aclGetDataBufferSize(const aclDataBuffer* dataBuffer) { return aclGetDataBufferSizeV2(dataBuffer); }

void aclAppLog(aclLogLevel logLevel, const char* func, const char* file, uint32_t line, const char* format,
               ...) {
  if (logLevel < ACL_ERROR) return;
  va_list arguments;
  va_start(arguments, format);
  fmt::print(stderr, "{}:{}: error in {}: ", file, line, func);
  std::vfprintf(stderr, format, arguments);
  fmt::print(stderr, "\n");
  va_end(arguments);
}
