// A callback that calls the runtime itself: it puts a mark on the stream before and after each launch.
#include "../common/subscription.h"
#include "mstx/ms_tools_ext.h"

namespace {

void MarkLaunch(void* stream, msptiCallbackDomain /*domain*/, msptiCallbackId /*id*/,
                const msptiCallbackData* call) {
  mstxMarkA(call->callbackSite == MSPTI_API_ENTER ? "before" : "after", stream);
}

}  // namespace

int main() {
  const sample::Device device;
  const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_MARKER, MSPTI_ACTIVITY_KIND_KERNEL},
                                          sample::Print, MarkLaunch, device.stream());
  MUST(msptiEnableCallback(1, subscription.handle(), MSPTI_CB_DOMAIN_RUNTIME, MSPTI_CBID_RUNTIME_LAUNCH));
  sample::Addition().Run(device.stream());
}
