// AscendCL: memory.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "acl/acl.h"
#include "profiler/collect/host_log.h"
#include "runtime/host_limits.h"
#include "runtime/rt_ffts.h"
#include "runtime/runtime.h"
#include "sim/text.h"

using pemsim::AclFailure;
using pemsim::Address;
using pemsim::Bytes;
using pemsim::Out;
using pemsim::Parameters;
using pemsim::Runtime;
using pemsim::StreamPlace;

namespace {

constexpr size_t kLargestSize = size_t{1} << 48;
constexpr uint32_t kHardwareSyncBytes = 32;

Address ToAddress(const void* pointer) { return Address(reinterpret_cast<uintptr_t>(pointer)); }

Bytes CheckedSize(size_t size) {
  if (size > kLargestSize)
    throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("a size of {} bytes is impossible", size));
  return Bytes(static_cast<int64_t>(size));
}

pemsim::ByteRange RangeOf(const void* pointer, size_t size) {
  return {ToAddress(pointer), ToAddress(pointer) + CheckedSize(size)};
}

// One end of a copy, as host memory.
struct Range {
  std::byte* bytes;
  // Whether the runtime owns it. Only then is it sure to be there when queued work runs.
  bool owned;
};

Range Locate(Runtime& runtime, const char* name, const void* pointer, size_t size, bool must_be_device) {
  if (pointer == nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, fmt::format("{} is null", name));
  if (must_be_device || runtime.OwnerOf(ToAddress(pointer)) != nullptr)
    return {runtime.DeviceBytes(name, pointer, size), true};
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(pointer));
  const auto after = runtime.host_blocks.upper_bound(bytes);
  const bool owned = after != runtime.host_blocks.begin() &&
                     bytes + size <= std::prev(after)->first + std::prev(after)->second.size;
  return {bytes, owned};
}

void RequireRoom(size_t count, size_t room) {
  if (count > room)
    throw AclFailure(ACL_ERROR_INVALID_PARAM,
                     fmt::format("count is {}, but the destination has {} bytes", count, room));
}

pemsim::GlobalMemory& CurrentMemory(Runtime& runtime) {
  return runtime.DeviceAt(Runtime::CurrentDevice()).device->memory();
}

void* Allocate(Runtime& runtime, size_t size) {
  pemsim::GlobalMemory& memory = CurrentMemory(runtime);
  const Bytes wanted(static_cast<int64_t>(std::min(size, kLargestSize)));
  static const Bytes limit = pemsim::DeviceMemoryLimit();
  const Bytes used = runtime.DeviceMemoryUsed();
  if (used + wanted > limit && memory.used() + wanted <= memory.capacity()) {
    throw AclFailure(
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        fmt::format("cannot allocate {} bytes: {} are in use, and this host has room for {}. If the "
                    "program touches only part of them, raise PEMSIM_MEMORY_GIB",
                    size, pemsim::Grouped(used.count()), pemsim::Grouped(limit.count())));
  }
  std::optional<Address> address;
  try {
    address = memory.Allocate(wanted);
  } catch (const std::bad_alloc&) {
    throw AclFailure(
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        fmt::format("cannot allocate {} bytes: the device has room, but the host refuses this process "
                    "the memory. See ulimit -v",
                    size));
  }
  if (!address) {
    throw AclFailure(
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        fmt::format("cannot allocate {} bytes: {} of the device's {} are in use (DDR.total_size)", size,
                    pemsim::Grouped(memory.used().count()), pemsim::Grouped(memory.capacity().count())));
  }
  return reinterpret_cast<void*>(address->value());  // NOLINT(performance-no-int-to-ptr)
}

void ObserveMemory(Runtime& runtime, int32_t device, const void* pointer, Bytes size, bool is_release) {
  pemsim::Observer* observer = Runtime::observer();
  if (observer == nullptr) return;
  const pemsim::HostCall& call = Runtime::ThisCall();
  observer->OnMemory({{device, StreamPlace::kNone}, call.correlation, {call.period.start, runtime.Now()}},
                     ToAddress(pointer), size, is_release);
}

aclError Malloc(const char* function, void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return Runtime::Call(Parameters(pointer, size, policy).Of(function), [&](Runtime& runtime) {
    void*& result = Out(pointer, "devPtr");
    if (size == 0) throw AclFailure(ACL_ERROR_INVALID_PARAM, "size is 0");
    result = Allocate(runtime, size);
    runtime.written.Allocate(RangeOf(result, size));
    ObserveMemory(runtime, Runtime::CurrentDevice(), result, CheckedSize(size), false);
  });
}

aclError CheckRange(const char* function, void* pointer, size_t size) {
  return Runtime::Call(Parameters(pointer, size).Of(function),
                       [&](Runtime& runtime) { Locate(runtime, "devPtr", pointer, size, true); });
}

// A copy or a fill. Its time is not modelled, so tools are shown the nominal time of a call.
struct Transfer {
  // Checks the operands, and returns whether the work may stay queued. If `moves`, it moves the bytes too.
  std::function<bool(Runtime&, bool moves)> apply;
  std::function<void(pemsim::Observer&, const pemsim::DeviceWork&)> describe;
};

// The operands are checked again when it runs, since memory can be freed while a collective holds the stream.
void Enqueue(Runtime& runtime, StreamPlace place, const Transfer& transfer) {
  const bool may_stay = transfer.apply(runtime, false) && place.stream != StreamPlace::kNone;
  runtime.Enqueue({place, [=, &runtime, correlation = Runtime::ThisCall().correlation] {
                     transfer.apply(runtime, true);
                     if (pemsim::Observer* observer = Runtime::observer())
                       transfer.describe(
                           *observer,
                           {place, correlation, runtime.Occupy(place.device, pemsim::HostLog::kCallTime)});
                   }});
  if (!may_stay) runtime.Await([&] { return runtime.IsIdle(place.device, place.stream); });
}

aclError Blocking(pemsim::HostCall call, const Transfer& transfer) {
  return Runtime::Call(call, [&](Runtime& runtime) {
    Enqueue(runtime, {Runtime::CurrentDevice(), StreamPlace::kNone}, transfer);
  });
}

// As on a card, one to or from ordinary host memory ends before the call returns.
aclError Queued(pemsim::HostCall call, const char* name, aclrtStream stream, const Transfer& transfer) {
  return Runtime::Call(call, [&](Runtime& runtime) {
    runtime.Submit(stream,
                   {name, [&runtime, transfer](StreamPlace place) { Enqueue(runtime, place, transfer); }});
  });
}

bool CopyRow(Runtime& runtime, void* dst, const void* src, size_t count, aclrtMemcpyKind kind, bool moves) {
  if (count == 0) return true;
  const bool both = kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
  const Range to = Locate(runtime, "dst", dst, count, both || kind == ACL_MEMCPY_HOST_TO_DEVICE);
  const Range from = Locate(runtime, "src", src, count, both || kind == ACL_MEMCPY_DEVICE_TO_HOST);
  if (moves) {
    std::memmove(to.bytes, from.bytes, count);
    if (!both) runtime.NoteFetch(RangeOf(src, count));
    runtime.NoteWrite(dst, count, src);
  }
  return to.owned && from.owned;
}

auto DescribeCopy(size_t size, aclrtMemcpyKind kind) {
  return [=](pemsim::Observer& observer, const pemsim::DeviceWork& work) {
    observer.OnCopy(work, CheckedSize(size), kind);
  };
}

Transfer Copy(void* dst, size_t room, const void* src, size_t count, aclrtMemcpyKind kind) {
  return {[=](Runtime& runtime, bool moves) {
            RequireRoom(count, room);
            return CopyRow(runtime, dst, src, count, kind, moves);
          },
          DescribeCopy(count, kind)};
}

Transfer CopyRows(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                  aclrtMemcpyKind kind) {
  return {[=](Runtime& runtime, bool moves) {
            if (width > std::min(dpitch, spitch))
              throw AclFailure(ACL_ERROR_INVALID_PARAM, "width is more than a pitch");
            bool owned = true;
            for (size_t row = 0; row < height; ++row) {
              owned &= CopyRow(runtime, static_cast<std::byte*>(dst) + row * dpitch,
                               static_cast<const std::byte*>(src) + row * spitch, width, kind, moves);
            }
            return owned;
          },
          DescribeCopy(width * height, kind)};
}

Transfer Fill(void* dst, size_t room, int32_t value, size_t count) {
  return {[=](Runtime& runtime, bool moves) {
            RequireRoom(count, room);
            if (count == 0) return true;
            const Range to = Locate(runtime, "devPtr", dst, count, false);
            if (moves) {
              std::memset(to.bytes, value, count);
              runtime.NoteWrite(dst, count);
            }
            return to.owned;
          },
          [=](pemsim::Observer& observer, const pemsim::DeviceWork& work) {
            observer.OnFill(work, CheckedSize(count), value);
          }};
}

}  // namespace

std::byte* Runtime::DeviceBytes(std::string_view name, const void* pointer, size_t size) {
  const Address address = ToAddress(pointer);
  const DeviceState* owner = OwnerOf(address);
  const GlobalMemory& memory = owner != nullptr ? owner->device->memory() : CurrentMemory(*this);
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
      .device->skipped_values()
      .OnHostWrite(ToAddress(pointer), CheckedSize(size), ToAddress(from));
}

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Malloc(__func__, devPtr, size, policy);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return Malloc(__func__, devPtr, size, policy);
}

aclError aclrtMemFlush(void* devPtr, size_t size) { return CheckRange(__func__, devPtr, size); }
aclError aclrtMemInvalidate(void* devPtr, size_t size) { return CheckRange(__func__, devPtr, size); }

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtGetHardwareSyncAddr(void** addr) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    void*& address = runtime.DeviceAt(Runtime::CurrentDevice()).hardware_sync_address;
    if (address == nullptr) address = Allocate(runtime, kHardwareSyncBytes);
    Out(addr, "addr") = address;
  });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
  if (len != nullptr) *len = kHardwareSyncBytes;
  return aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(addr));
}

aclError aclrtFree(void* devPtr) {
  return Runtime::Call(Parameters(devPtr).Of(__func__), [&](Runtime& runtime) {
    runtime.Drain();
    const Address address = ToAddress(devPtr);
    const Runtime::DeviceState* owner = runtime.OwnerOf(address);
    const pemsim::Allocation* allocation = owner != nullptr ? owner->device->memory().Find(address) : nullptr;
    if (allocation == nullptr || allocation->base != address) {
      if (owner != nullptr)
        runtime.AddFinding(
            pemsim::FindingKind::kOutOfBounds, pemsim::Severity::kWarning,
            fmt::format("aclrtFree is given {}, which has been freed or lies inside an allocation", devPtr));
      throw AclFailure(ACL_ERROR_INVALID_PARAM,
                       fmt::format("{} is not the start of a live device allocation", devPtr));
    }
    const Bytes size = allocation->requested;
    runtime.written.Free(address);
    owner->device->memory().Free(address);
    ObserveMemory(runtime, owner->number, devPtr, size, true);
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return Runtime::Call(Parameters(hostPtr, size).Of(__func__), [&](Runtime& runtime) {
    void*& result = Out(hostPtr, "hostPtr");
    if (size == 0) throw AclFailure(ACL_ERROR_INVALID_PARAM, "size is 0");
    try {
      auto pages = pemsim::ZeroPages::Mapped(CheckedSize(size));
      std::byte* start = pages.data();
      runtime.host_blocks.emplace(start, Runtime::HostBlock{size, std::move(pages)});
      result = start;
    } catch (const std::bad_alloc&) {
      throw AclFailure(ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("the host cannot spare {} bytes", size));
    }
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return Runtime::Call(Parameters(hostPtr).Of(__func__), [&](Runtime& runtime) {
    runtime.Drain();
    if (runtime.host_blocks.erase(static_cast<std::byte*>(hostPtr)) == 0) {
      throw AclFailure(ACL_ERROR_INVALID_PARAM,
                       fmt::format("{} did not come from aclrtMallocHost, or has been freed", hostPtr));
    }
  });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    if (ptr == nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, "ptr is null");
    aclrtMemLocation location{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED};
    const Runtime::DeviceState* owner = runtime.OwnerOf(ToAddress(ptr));
    if (owner != nullptr && owner->device->memory().Find(ToAddress(ptr)) != nullptr)
      location = {static_cast<uint32_t>(owner->number), ACL_MEM_LOCATION_TYPE_DEVICE};
    const auto* byte = static_cast<const std::byte*>(ptr);
    if (const auto after = runtime.host_blocks.upper_bound(byte); after != runtime.host_blocks.begin()) {
      const auto& [start, block] = *std::prev(after);
      if (byte < start + block.size) location.type = ACL_MEM_LOCATION_TYPE_HOST;
    }
    Out(attributes, "attributes") = {location};
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return Runtime::Call(Parameters(attr, free, total).Of(__func__), [&](Runtime& runtime) {
    const pemsim::GlobalMemory& memory = CurrentMemory(runtime);
    Out(free, "free") = (memory.capacity() - memory.used()).count();
    Out(total, "total") = memory.capacity().count();
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return Blocking(Parameters(dst, destMax, src, count, kind).Of(__func__),
                  Copy(dst, destMax, src, count, kind));
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return Queued(Parameters(dst, destMax, src, count, kind, stream).Of(__func__), "copy", stream,
                Copy(dst, destMax, src, count, kind));
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return Blocking(Parameters(dst, dpitch, src, spitch, width, height, kind).Of(__func__),
                  CopyRows(dst, dpitch, src, spitch, width, height, kind));
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  return Queued(Parameters(dst, dpitch, src, spitch, width, height, kind, stream).Of(__func__), "copy",
                stream, CopyRows(dst, dpitch, src, spitch, width, height, kind));
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return Blocking(Parameters(devPtr, maxCount, value, count).Of(__func__),
                  Fill(devPtr, maxCount, value, count));
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return Queued(Parameters(devPtr, maxCount, value, count, stream).Of(__func__), "fill", stream,
                Fill(devPtr, maxCount, value, count));
}
