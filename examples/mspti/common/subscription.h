// The client's side of MSPTI: a subscription, buffers, and a line for each record.
#pragma once

#include <cinttypes>
#include <functional>
#include <utility>
#include <vector>

#include "mspti/mspti.h"
#include "workload.h"

namespace sample {

template <class Record>
const Record& As(const msptiActivity& record) {
  return reinterpret_cast<const Record&>(record);
}

inline void PrintMarker(const msptiActivityMarker& marker) {
  const bool on_host = marker.sourceKind == MSPTI_ACTIVITY_SOURCE_KIND_HOST;
  const bool starts =
      (marker.flag & (MSPTI_ACTIVITY_FLAG_MARKER_START | MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE)) != 0;
  const bool ends =
      (marker.flag & (MSPTI_ACTIVITY_FLAG_MARKER_END | MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE)) != 0;
  std::printf("MARKER %s %s id=%" PRIu64 " name=%s domain=%s time=%" PRIu64 "\n", on_host ? "host" : "device",
              starts ? "start"
              : ends ? "end"
                     : "mark",
              marker.id, marker.name, marker.domain, marker.timestamp);
}

template <class Record>
void PrintTimes(const Record& record) {
  std::printf(" start=%" PRIu64 " ns=%" PRIu64 "\n", record.start, record.end - record.start);
}

inline void Print(const msptiActivity& record) {
  if (record.kind == MSPTI_ACTIVITY_KIND_MARKER) {
    PrintMarker(As<msptiActivityMarker>(record));
  } else if (record.kind == MSPTI_ACTIVITY_KIND_KERNEL) {
    const auto& kernel = As<msptiActivityKernel>(record);
    std::printf("KERNEL %s %s id=%" PRIu64, kernel.type, kernel.name, kernel.correlationId);
    PrintTimes(kernel);
  } else if (record.kind == MSPTI_ACTIVITY_KIND_API || record.kind == MSPTI_ACTIVITY_KIND_RUNTIME_API) {
    const auto& call = As<msptiActivityApi>(record);
    std::printf("%s %s id=%" PRIu64, record.kind == MSPTI_ACTIVITY_KIND_API ? "API" : "RUNTIME", call.name,
                call.correlationId);
    PrintTimes(call);
  } else if (record.kind == MSPTI_ACTIVITY_KIND_MEMORY) {
    const auto& memory = As<msptiActivityMemory>(record);
    const bool is_release = memory.memoryOperationType == MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    std::printf("MEMORY %s bytes=%" PRIu64 " address=%#" PRIx64, is_release ? "release" : "allocation",
                memory.bytes, memory.address);
    PrintTimes(memory);
  } else if (record.kind == MSPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = As<msptiActivityMemcpy>(record);
    std::printf("MEMCPY %s bytes=%" PRIu64,
                copy.copyKind == MSPTI_ACTIVITY_MEMCPY_KIND_HTOD ? "to_device" : "from_device", copy.bytes);
    PrintTimes(copy);
  } else if (record.kind == MSPTI_ACTIVITY_KIND_HCCL) {
    const auto& collective = As<msptiActivityHccl>(record);
    std::printf("HCCL %s device=%u GB/s=%.1f group=%s", collective.name, collective.ds.deviceId,
                collective.bandWidth, collective.commName);
    PrintTimes(collective);
  }
}

// Collects records of these kinds while it lives. A process has one at a time.
class Subscription {
 public:
  using Reader = std::function<void(const msptiActivity&)>;

  explicit Subscription(const std::vector<msptiActivityKind>& kinds, Reader read = Print,
                        msptiCallbackFunc callback = nullptr, void* user_data = nullptr) {
    reader = std::move(read);
    MUST(msptiSubscribe(&handle_, callback, user_data));
    MUST(msptiActivityRegisterCallbacks(GiveBuffer, TakeBuffer));
    for (const msptiActivityKind kind : kinds) MUST(msptiActivityEnable(kind));
  }
  Subscription(const Subscription&) = delete;
  Subscription& operator=(const Subscription&) = delete;
  ~Subscription() {
    MUST(msptiUnsubscribe(handle_));
    MUST(msptiActivityFlushAll(0));
  }

  msptiSubscriberHandle handle() const { return handle_; }

 private:
  static void GiveBuffer(uint8_t** buffer, size_t* size, size_t* /*most_records*/) {
    *size = size_t{2} << 20;
    *buffer = new uint8_t[*size];
  }

  static void TakeBuffer(uint8_t* buffer, size_t /*size*/, size_t used) {
    for (msptiActivity* record = nullptr; msptiActivityGetNextRecord(buffer, used, &record) == MSPTI_SUCCESS;)
      reader(*record);
    delete[] buffer;
  }

  static inline Reader reader;  // The buffer callbacks take no user data.
  msptiSubscriberHandle handle_ = nullptr;
};

}  // namespace sample
