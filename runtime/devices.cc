// The part of Runtime that keeps devices and memory.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/replay/replay_recorder.h"
#include "runtime/runtime.h"

namespace pemsim {

Bytes CheckedSize(size_t size) {
  if (size > kLargestSize)
    throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("a size of {} bytes is impossible", size));
  return Bytes(static_cast<int64_t>(size));
}

Runtime::DeviceState& Runtime::DeviceAt(int64_t number) {
  if (number < 0 || number >= chip().devices) {
    throw AclFailure(
        ACL_ERROR_RT_INVALID_DEVICEID,
        fmt::format("there is no device {}: the simulator has only {}. SOC.device_num sets how many", number,
                    chip().devices == 1 ? "device 0" : fmt::format("devices 0 to {}", chip().devices - 1)));
  }
  DeviceState& state = devices_[static_cast<int32_t>(number)];
  if (state.device) return state;
  state.number = static_cast<int32_t>(number);
  state.device = std::make_unique<Device>(chip(), state.number);
  state.default_context = contexts.Create();
  contexts.Get(state.default_context)->device = state.number;
  if (number > 0 && run().replay) run().replay->NoteBlocker("it uses several devices");
  return state;
}

Runtime::DeviceState* Runtime::OwnerOf(Address address) {
  for (auto& [number, state] : devices_) {
    if (state.device->memory().Covers(address)) return &state;
  }
  return nullptr;
}

Runtime::HostBlock* Runtime::PinnedBlockOf(std::span<const std::byte> bytes) {
  const auto after = host_blocks.upper_bound(bytes.data());
  if (after == host_blocks.begin()) return nullptr;
  auto& [start, block] = *std::prev(after);
  return bytes.data() + bytes.size() <= start + block.size ? &block : nullptr;
}

Bytes Runtime::DeviceMemoryUsed() const {
  Bytes used;
  for (const auto& [number, state] : devices_) used += state.device->memory().used();
  return used;
}

// With nothing allocated, addresses start afresh too, so that a run takes the cycles that it would alone.
void Runtime::RenewDevices() {
  for (auto& [number, state] : devices_) {
    const std::unique_ptr<Device> old = std::exchange(state.device, std::make_unique<Device>(chip(), number));
    if (old->memory().used() > Bytes()) state.device->memory() = std::move(old->memory());
    state.device->Advance(old->now());
  }
}

std::byte* Runtime::DeviceBytes(std::string_view name, const void* pointer, size_t size) {
  const Address address = ToAddress(pointer);
  const DeviceState* owner = OwnerOf(address);
  const GlobalMemory& memory = (owner != nullptr ? *owner : DeviceAt(CurrentDevice())).device->memory();
  const Allocation* allocation = memory.Find(address);
  if (allocation != nullptr && allocation->Holds(address, CheckedSize(size))) return allocation->At(address);
  throw AclFailure(ACL_ERROR_RT_PARAM_INVALID,
                   fmt::format("{} is {} bytes at {:#x}, {}", name, size, address.value(),
                               memory.ExplainMiss(address, CheckedSize(size))));
}

void Runtime::NoteWrite(const void* pointer, size_t size, const void* from) {
  written.Write(RangeOf(pointer, size));
  // Host memory counts as the thread's device's, so that skipped values are known when they are copied back.
  const DeviceState* owner = OwnerOf(ToAddress(pointer));
  if (owner != nullptr && from != nullptr && OwnerOf(ToAddress(from)) == nullptr) {
    if (const Allocation* allocation = owner->device->memory().Find(ToAddress(pointer)))
      allocation->holds_input = true;
  }
  (owner != nullptr ? *owner : DeviceAt(CurrentDevice()))
      .device->OnHostWrite(ToAddress(pointer), CheckedSize(size), ToAddress(from));
}

}  // namespace pemsim
