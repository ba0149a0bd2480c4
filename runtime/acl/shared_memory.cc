// GmAlloc's memory: a device allocation that the host reaches through the simulator's own pages.
#include <fmt/core.h>

#include <algorithm>

#include "acl/acl.h"
#include "pemsim/launch.h"
#include "runtime/runtime.h"

using pemsim::Runtime;

void pemsimUseDefaultDevice() {
  Runtime::Call("ICPU_RUN_KF",
                [](Runtime& runtime) { runtime.default_device = runtime.default_device.value_or(0); });
}

void* pemsimAllocateShared(unsigned long size) {
  void* device = nullptr;
  pemsimUseDefaultDevice();
  // Programs ask for an empty workspace, and pass it on.
  if (aclrtMalloc(&device, size == 0 ? 1 : size, ACL_MEM_MALLOC_HUGE_FIRST) != ACL_SUCCESS) return nullptr;
  std::byte* host = nullptr;
  Runtime::Call("GmAlloc", [&](Runtime& runtime) {
    const pemsim::Address address(reinterpret_cast<uintptr_t>(device));
    host = runtime.OwnerOf(address)->device->memory().Find(address)->At(address);
    std::fill_n(host, size, std::byte{0});  // It stands for a new file.
    runtime.written.Free(address);          // The host writes it unseen.
    runtime.shared_blocks[host] = {size, static_cast<std::byte*>(device)};
  });
  return host;
}

void pemsimFreeShared(void* host) {
  void* device = nullptr;
  Runtime::Call("GmFree", [&](Runtime& runtime) {
    const auto block = runtime.shared_blocks.extract(static_cast<std::byte*>(host));
    if (!block) {
      throw pemsim::AclFailure(ACL_ERROR_INVALID_PARAM,
                               fmt::format("{} did not come from GmAlloc, or has been freed", host));
    }
    device = block.mapped().device;
  });
  if (device != nullptr) aclrtFree(device);
}

void* pemsimDeviceAddress(const void* pointer) {
  void* address = const_cast<void*>(pointer);
  Runtime::Call("ICPU_RUN_KF", [&](Runtime& runtime) {
    const auto* bytes = static_cast<const std::byte*>(pointer);
    const auto after = runtime.shared_blocks.upper_bound(bytes);
    if (after == runtime.shared_blocks.begin()) return;
    const auto& [host, block] = *std::prev(after);
    if (bytes <= host + block.size) address = block.device + (bytes - host);
  });
  return address;
}
