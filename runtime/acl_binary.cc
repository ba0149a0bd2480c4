// AscendCL: loading the binaries that aclrtc makes, and launching their kernels.
#include <fmt/core.h>

#include <algorithm>

#include "acl/acl.h"
#include "pemsim/argument_record.h"
#include "runtime/runtime.h"
#include "sim/archive.h"

using pemsim::AclFailure;
using pemsim::Out;
using pemsim::Runtime;

namespace {

// A plain name serves as well as a symbol.
std::string SymbolOf(const std::string& binary, const std::string& name) {
  const auto kernels = pemsim::ParseBundle(binary).kernels;
  const auto is_named = [&](const pemsim::KernelEntry& kernel) {
    return kernel.symbol == name || pemsim::DisplayName(kernel.symbol) == name;
  };
  const auto count = std::ranges::count_if(kernels, is_named);
  if (count != 1)
    throw AclFailure(ACL_ERROR_RT_PARAM_INVALID,
                     fmt::format("the binary has {} kernels named {}", count, name));
  return std::ranges::find_if(kernels, is_named)->symbol;
}

std::string PackArguments(const Runtime::Function& function, void* const* values) {
  std::string heading;
  pemsim::Pack(pemsim::kArgumentRecordMark, heading);
  heading += function.symbol + '\0';
  const size_t at = function.binary->find(heading);
  if (at == std::string::npos)
    throw AclFailure(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the binary does not come from aclrtc");
  std::string_view record = std::string_view(*function.binary).substr(at + heading.size());
  std::string packed;
  for (size_t i = 0;; ++i) {
    uint32_t size = 0;
    uint32_t alignment = 0;
    pemsim::Unpack(record, size);
    if (size == 0) return packed;
    pemsim::Unpack(record, alignment);
    if (values == nullptr || values[i] == nullptr)
      throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("argument {} is null", i));
    packed.resize(pemsim::AlignedOffset(packed.size(), alignment));
    packed.append(static_cast<const char*>(values[i]), size);
  }
}

}  // namespace

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* binHandle) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    std::string bytes(&Out(static_cast<const char*>(data), "data"), length);
    try {
      pemsim::ParseBundle(bytes);
    } catch (const pemsim::UserError& error) {
      throw AclFailure(ACL_ERROR_RT_PARAM_INVALID, error.what());
    }
    *runtime.binaries.Get(Out(binHandle, "binHandle") = runtime.binaries.Create()) = std::move(bytes);
  });
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.binaries.Destroy(binHandle); });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName,
                                aclrtFuncHandle* funcHandle) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const auto& binary = runtime.binaries.Get(binHandle);
    Runtime::Function function{binary, SymbolOf(*binary, &Out(kernelName, "kernelName"))};
    *runtime.functions.Get(Out(funcHandle, "funcHandle") = runtime.functions.Create()) = std::move(function);
  });
}

aclError aclrtLaunchKernelWithArgsArray(aclrtFuncHandle funcHandle, uint32_t numBlocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* cfg, void** args) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    if (cfg != nullptr) throw AclFailure(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "cfg is not supported; pass null");
    const auto function = runtime.functions.Get(funcHandle);
    runtime.Submit(stream, {pemsim::DisplayName(function->symbol),
                            [&runtime, function, numBlocks, arguments = PackArguments(*function, args)] {
                              runtime.EnqueueLaunch(function->binary->data(), function->symbol.c_str(),
                                                    numBlocks, arguments);
                            }});
  });
}
