// One thread waits for a collective that the other rank never calls, while the first waits for that thread.
// It never flushes its records either.
#include <cstdio>
#include <thread>

#include "hccl/hccl.h"
#include "mspti/mspti.h"

int main() {
  int32_t devices[] = {0, 1};
  HcclComm comms[2];
  if (HcclCommInitAll(2, devices, comms) != HCCL_SUCCESS) return 1;
  msptiActivityEnable(MSPTI_ACTIVITY_KIND_RUNTIME_API);
  std::thread([&] {
    aclrtSetDevice(0);
    HcclBarrier(comms[0], nullptr);
    std::printf("the wait gave %d\n", aclrtSynchronizeStream(nullptr));
  }).join();
}
