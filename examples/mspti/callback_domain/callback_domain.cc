// A callback on entering and leaving each call of the runtime, with its parameters and its result.
#include "../common/subscription.h"

namespace {

// functionParams is laid out as the function's parameters are listed.
struct MallocParameters {
  void** pointer;
  size_t size;
  aclrtMemMallocPolicy policy;
};

void Trace(void* user_data, msptiCallbackDomain /*domain*/, msptiCallbackId id,
           const msptiCallbackData* call) {
  if (call->callbackSite == MSPTI_API_EXIT) {
    std::printf("exit %s #%" PRIu64 " result=%d\n", call->functionName, *call->correlationData,
                *static_cast<const aclError*>(call->functionReturnValue));
    return;
  }
  *call->correlationData = ++*static_cast<uint64_t*>(user_data);
  std::printf("enter %s #%" PRIu64, call->functionName, *call->correlationData);
  if (id == MSPTI_CBID_RUNTIME_MALLOC)
    std::printf(" size=%zu", static_cast<const MallocParameters*>(call->functionParams)->size);
  if (id == MSPTI_CBID_RUNTIME_LAUNCH) std::printf(" kernel=%s", call->symbolName);
  std::printf("\n");
}

}  // namespace

int main() {
  uint64_t calls = 0;
  const sample::Subscription subscription({}, nullptr, Trace, &calls);
  MUST(msptiEnableDomain(1, subscription.handle(), MSPTI_CB_DOMAIN_RUNTIME));
  const sample::Device device;
  sample::Addition().Run(device.stream());
}
