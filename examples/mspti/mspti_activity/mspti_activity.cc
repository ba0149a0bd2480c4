// Records of kernels, calls, allocations and copies.
#include "../common/subscription.h"

int main() {
  const sample::Device device;
  const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_KERNEL, MSPTI_ACTIVITY_KIND_API,
                                           MSPTI_ACTIVITY_KIND_RUNTIME_API, MSPTI_ACTIVITY_KIND_MEMORY,
                                           MSPTI_ACTIVITY_KIND_MEMCPY});
  sample::Addition().Run(device.stream());
}
