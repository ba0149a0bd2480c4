// The part of Runtime that ties threads to devices.
#include <fmt/core.h>

#include "runtime/process.h"
#include "runtime/runtime.h"

namespace pemsim {
namespace {

thread_local aclrtContext current_context = nullptr;

}  // namespace

int32_t& Runtime::CurrentDevice() {
  thread_local int32_t device = 0;
  return device;
}

void Runtime::MakeCurrent(aclrtContext context) {
  CurrentDevice() = contexts.Get(context)->device;
  current_context = context;
}

aclrtContext Runtime::CurrentContext() {
  if (contexts.Has(current_context)) return current_context;
  // An interpreter's threads start on device 0.
  const std::optional<int32_t> device =
      IsEmbedded() ? default_device.value_or(CurrentDevice()) : default_device;
  if (!device)
    throw AclFailure(ACL_ERROR_RT_CONTEXT_NULL,
                     "this thread has no device; call aclrtSetDevice or aclrtSetCurrentContext first");
  MakeCurrent(DeviceAt(*device).default_context);
  return current_context;
}

void Runtime::RequireContext() {
  try {
    CurrentContext();
  } catch (const AclFailure& failure) {
    AddFinding({FindingKind::kUnsupported, Severity::kWarning,
                fmt::format("{} fails: {}", ThisCall().function, failure.what())},
               CallerStack());
    throw;
  }
}

void Runtime::ReleaseContext(aclrtContext context) {
  streams.DestroyIf([&](const Stream& stream) { return stream.context == context; });
  const int32_t device = contexts.Get(context)->device;
  contexts.Destroy(context);
  if (DeviceState& state = DeviceAt(device); context == state.default_context) {
    state.default_context = contexts.Create();
    contexts.Get(state.default_context)->device = device;
  }
}

}  // namespace pemsim
