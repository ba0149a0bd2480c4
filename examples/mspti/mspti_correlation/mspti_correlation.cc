// Finds the call that launched each kernel, by their correlation id.
#include <map>

#include "../common/subscription.h"

int main() {
  // Records are copied, since their buffer is freed. Their strings last.
  std::map<uint64_t, msptiActivityApi> calls;
  std::vector<msptiActivityKernel> kernels;
  const auto keep = [&](const msptiActivity& record) {
    if (record.kind == MSPTI_ACTIVITY_KIND_KERNEL)
      return kernels.push_back(sample::As<msptiActivityKernel>(record));
    const auto& call = sample::As<msptiActivityApi>(record);
    calls.emplace(uint64_t{call.correlationId}, call);
  };
  {
    const sample::Device device;
    const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_KERNEL, MSPTI_ACTIVITY_KIND_API}, keep);
    sample::Addition().Run(device.stream());
  }
  for (const msptiActivityKernel& kernel : kernels) {
    const msptiActivityApi& call = calls.at(uint64_t{kernel.correlationId});
    std::printf("PAIR %s launched %s, which took %" PRIu64 " ns\n", call.name, kernel.name,
                kernel.end - kernel.start);
  }
}
