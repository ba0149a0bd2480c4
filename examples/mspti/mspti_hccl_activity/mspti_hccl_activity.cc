// A sum over all devices, each driven by a thread, and its record on each.
#include <numeric>
#include <thread>

#include "../common/subscription.h"
#include "hccl/hccl.h"

namespace {

void RunRank(int32_t rank, uint32_t ranks, HcclComm communicator) {
  constexpr int64_t kCount = 1 << 18;
  const sample::Device device(rank);
  const sample::Vector values(kCount, static_cast<float>(rank + 1));
  MUST(HcclAllReduce(values.address(), values.address(), kCount, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                     communicator, device.stream()));
  MUST(aclrtSynchronizeStream(device.stream()));
  values.Expect(static_cast<float>(ranks * (ranks + 1)) / 2);
  MUST(HcclCommDestroy(communicator));
}

}  // namespace

int main() {
  const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_HCCL});
  uint32_t ranks = 0;
  MUST(aclrtGetDeviceCount(&ranks));
  std::vector<int32_t> devices(ranks);
  std::iota(devices.begin(), devices.end(), 0);
  std::vector<HcclComm> communicators(ranks);
  MUST(HcclCommInitAll(ranks, devices.data(), communicators.data()));
  std::vector<std::thread> threads(ranks);
  for (const int32_t rank : devices) threads[rank] = std::thread(RunRank, rank, ranks, communicators[rank]);
  for (std::thread& thread : threads) thread.join();
}
