// Switches a domain of markers off and on while the program runs.
#include "../common/subscription.h"
#include "mstx/ms_tools_ext.h"

int main() {
  const sample::Device device;
  const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_MARKER});
  mstxDomainHandle_t domain = mstxDomainCreateA("solver");
  const sample::Addition addition;
  const auto step = [&](const char* name, aclrtStream marked) {
    const mstxRangeId range = mstxDomainRangeStartA(domain, name, marked);
    addition.Run(device.stream());
    mstxDomainRangeEnd(domain, range);
  };
  step("on_the_stream", device.stream());
  MUST(msptiActivityDisableMarkerDomain("solver"));
  step("unrecorded", device.stream());
  MUST(msptiActivityEnableMarkerDomain("solver"));
  step("on_the_host", nullptr);
  mstxDomainDestroy(domain);
}
