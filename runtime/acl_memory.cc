// AscendCL: memory.
#include <fmt/core.h>

#include <cstring>

#include "acl/acl.h"
#include "runtime/host_limits.h"
#include "runtime/rt_ffts.h"
#include "runtime/runtime.h"
#include "sim/text.h"

using pemsim::AclFailure;
using pemsim::Address;
using pemsim::Bytes;
using pemsim::Out;
using pemsim::Runtime;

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
  const pemsim::GlobalMemory& memory = runtime.device().memory();
  const Address address = ToAddress(pointer);
  if (must_be_device || memory.Covers(address)) {
    const pemsim::Allocation* allocation = memory.Find(address);
    if (allocation != nullptr && allocation->Holds(address, CheckedSize(size)))
      return {allocation->At(address), true};
    throw AclFailure(ACL_ERROR_RT_PARAM_INVALID,
                     fmt::format("{} is {} bytes at {:#x}, {}", name, size, address.value(),
                                 memory.ExplainMiss(address, CheckedSize(size))));
  }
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

void* Allocate(Runtime& runtime, size_t size) {
  pemsim::GlobalMemory& memory = runtime.device().memory();
  const Bytes wanted(static_cast<int64_t>(std::min(size, kLargestSize)));
  static const Bytes limit = pemsim::DeviceMemoryLimit();
  if (const Bytes total = memory.used() + wanted; total > limit && total <= memory.capacity()) {
    throw AclFailure(
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        fmt::format("cannot allocate {} bytes: {} are in use, and this host has room for {}. If the "
                    "program touches only part of them, raise PEMSIM_MEMORY_GIB",
                    size, pemsim::Grouped(memory.used().count()), pemsim::Grouped(limit.count())));
  }
  const std::optional<Address> address = memory.Allocate(wanted);
  if (!address) {
    throw AclFailure(
        ACL_ERROR_RT_MEMORY_ALLOCATION,
        fmt::format("cannot allocate {} bytes: {} of the device's {} are in use (DDR.total_size)", size,
                    pemsim::Grouped(memory.used().count()), pemsim::Grouped(memory.capacity().count())));
  }
  return reinterpret_cast<void*>(address->value());  // NOLINT(performance-no-int-to-ptr)
}

// These return whether the work may stay queued.
bool EnqueueCopy(Runtime& runtime, void* dst, size_t room, const void* src, size_t count,
                 aclrtMemcpyKind kind) {
  RequireRoom(count, room);
  if (count == 0) return true;
  const bool both = kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
  const Range to = Locate(runtime, "dst", dst, count, both || kind == ACL_MEMCPY_HOST_TO_DEVICE);
  const Range from = Locate(runtime, "src", src, count, both || kind == ACL_MEMCPY_DEVICE_TO_HOST);
  runtime.Enqueue([=, &runtime] {
    std::memmove(to.bytes, from.bytes, count);
    if (!both) runtime.NoteFetch(RangeOf(src, count));
    runtime.written.Write(RangeOf(dst, count));
    runtime.device().skipped_values().OnHostWrite(ToAddress(dst), CheckedSize(count), ToAddress(src));
  });
  return to.owned && from.owned;
}

bool EnqueueFill(Runtime& runtime, void* dst, size_t room, int32_t value, size_t count) {
  RequireRoom(count, room);
  if (count == 0) return true;
  const Range to = Locate(runtime, "devPtr", dst, count, false);
  runtime.Enqueue([=, &runtime] {
    std::memset(to.bytes, value, count);
    runtime.written.Write(RangeOf(dst, count));
    runtime.device().skipped_values().OnHostWrite(ToAddress(dst), CheckedSize(count));
  });
  return to.owned;
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    void*& result = Out(devPtr, "devPtr");
    if (size == 0) throw AclFailure(ACL_ERROR_INVALID_PARAM, "size is 0");
    result = Allocate(runtime, size);
    runtime.written.Allocate(RangeOf(result, size));
  });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(devPtr, size, policy);
}

aclError aclrtGetHardwareSyncAddr(void** addr) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    if (runtime.hardware_sync_address == nullptr)
      runtime.hardware_sync_address = Allocate(runtime, kHardwareSyncBytes);
    Out(addr, "addr") = runtime.hardware_sync_address;
  });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* addr, uint32_t* len) {
  if (len != nullptr) *len = kHardwareSyncBytes;
  return aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(addr));
}

aclError aclrtFree(void* devPtr) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Drain();
    runtime.written.Free(ToAddress(devPtr));
    if (!runtime.device().memory().Free(ToAddress(devPtr))) {
      if (runtime.device().memory().Covers(ToAddress(devPtr)))
        runtime.Warn(
            pemsim::FindingKind::kOutOfBounds,
            fmt::format("aclrtFree is given {}, which has been freed or lies inside an allocation", devPtr));
      throw AclFailure(ACL_ERROR_INVALID_PARAM,
                       fmt::format("{} is not the start of a live device allocation", devPtr));
    }
  });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    void*& result = Out(hostPtr, "hostPtr");
    if (size == 0) throw AclFailure(ACL_ERROR_INVALID_PARAM, "size is 0");
    try {
      pemsim::ZeroPages pages(CheckedSize(size));
      std::byte* start = pages.data();
      runtime.host_blocks.emplace(start, Runtime::HostBlock{size, std::move(pages)});
      result = start;
    } catch (const std::bad_alloc&) {
      throw AclFailure(ACL_ERROR_RT_MEMORY_ALLOCATION, fmt::format("the host cannot spare {} bytes", size));
    }
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Drain();
    if (runtime.host_blocks.erase(static_cast<std::byte*>(hostPtr)) == 0) {
      throw AclFailure(ACL_ERROR_INVALID_PARAM,
                       fmt::format("{} did not come from aclrtMallocHost, or has been freed", hostPtr));
    }
  });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const pemsim::GlobalMemory& memory = runtime.device().memory();
    Out(free, "free") = (memory.capacity() - memory.used()).count();
    Out(total, "total") = memory.capacity().count();
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    EnqueueCopy(runtime, dst, destMax, src, count, kind);
    runtime.Drain();
  });
}

// As on a card, a copy to or from ordinary host memory ends before the call returns.
aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Submit(stream, {"copy", [=, &runtime] {
                              if (!EnqueueCopy(runtime, dst, destMax, src, count, kind)) runtime.Drain();
                            }});
  });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    if (width > std::min(dpitch, spitch))
      throw AclFailure(ACL_ERROR_INVALID_PARAM, "width is more than a pitch");
    for (size_t row = 0; row < height; ++row) {
      EnqueueCopy(runtime, static_cast<std::byte*>(dst) + row * dpitch, width,
                  static_cast<const std::byte*>(src) + row * spitch, width, kind);
      runtime.Drain();
    }
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    EnqueueFill(runtime, devPtr, maxCount, value, count);
    runtime.Drain();
  });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Submit(stream, {"fill", [=, &runtime] {
                              if (!EnqueueFill(runtime, devPtr, maxCount, value, count)) runtime.Drain();
                            }});
  });
}
