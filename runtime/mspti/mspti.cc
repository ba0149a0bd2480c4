// MSPTI's functions: they check their arguments, and hand them to the process's one collector.
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/mspti/collector.h"

namespace {

using pemsim::mspti::Collector;

// Never destroyed: a client may flush from the destructor of one of its globals.
Collector& TheCollector() {
  static auto& collector = *new Collector;
  return collector;
}

// Before the runtime's own handlers are set, so that a fork takes the runtime's lock first, as calls do.
[[gnu::constructor]] void HandleForks() {
  pthread_atfork([] { TheCollector().BeforeFork(); }, [] { TheCollector().AfterFork(false); },
                 [] { TheCollector().AfterFork(true); });
}

[[gnu::destructor]] void WarnOfUndelivered() { TheCollector().buffers.WarnOfUndelivered(); }

bool IsKind(msptiActivityKind kind) { return pemsim::mspti::RecordSize(kind) > 0; }

bool IsKind(msptiExternalCorrelationKind kind) {
  return kind > MSPTI_EXTERNAL_CORRELATION_KIND_INVALID && kind < MSPTI_EXTERNAL_CORRELATION_KIND_SIZE;
}

// The vendor's library sees calls only by standing in front of the runtime's functions.
bool LacksPreload(const char* function) {
  const char* libraries = std::getenv("LD_PRELOAD");
  if (libraries != nullptr && std::strstr(libraries, "libmspti.so") != nullptr) return false;
  std::fprintf(stderr, "pemsim: %s: as on a card, this needs libmspti.so in LD_PRELOAD (error 6)\n",
               function);
  return true;
}

bool NeedsPreload(msptiActivityKind kind) {
  return kind == MSPTI_ACTIVITY_KIND_MEMORY || kind == MSPTI_ACTIVITY_KIND_MEMCPY ||
         kind == MSPTI_ACTIVITY_KIND_MEMSET || kind == MSPTI_ACTIVITY_KIND_HCCL;
}

template <class Action>
msptiResult If(bool is_valid, Action action) {
  if (!is_valid) return MSPTI_ERROR_INVALID_PARAMETER;
  action(TheCollector());
  return MSPTI_SUCCESS;
}

}  // namespace

msptiResult msptiSubscribe(msptiSubscriberHandle* subscriber, msptiCallbackFunc callback, void* userdata) {
  if (subscriber == nullptr) return MSPTI_ERROR_INVALID_PARAMETER;
  msptiSubscriberHandle handle = TheCollector().Subscribe(callback, userdata);
  if (handle == nullptr) return MSPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  *subscriber = handle;
  return MSPTI_SUCCESS;
}

msptiResult msptiUnsubscribe(msptiSubscriberHandle subscriber) {
  return TheCollector().Unsubscribe(subscriber);
}

msptiResult msptiEnableCallback(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain,
                                msptiCallbackId cbid) {
  if (LacksPreload(__func__)) return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
  return TheCollector().EnableCallbacks(subscriber, domain, cbid < 64 ? uint64_t{1} << cbid : 0, enable != 0);
}

msptiResult msptiEnableDomain(uint32_t enable, msptiSubscriberHandle subscriber, msptiCallbackDomain domain) {
  if (LacksPreload(__func__)) return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
  return TheCollector().EnableCallbacks(subscriber, domain, UINT64_MAX, enable != 0);
}

msptiResult msptiActivityRegisterCallbacks(msptiBuffersCallbackRequestFunc funcBufferRequested,
                                           msptiBuffersCallbackCompleteFunc funcBufferCompleted) {
  return If(funcBufferRequested != nullptr && funcBufferCompleted != nullptr, [&](Collector& collector) {
    collector.buffers.Register(funcBufferRequested, funcBufferCompleted);
  });
}

msptiResult msptiActivityEnable(msptiActivityKind kind) {
  if (NeedsPreload(kind) && LacksPreload(__func__)) return MSPTI_ERROR_WITHOUT_LD_PRELOAD;
  return If(IsKind(kind), [&](Collector& collector) { collector.EnableKind(kind, true); });
}

msptiResult msptiActivityDisable(msptiActivityKind kind) {
  return If(IsKind(kind), [&](Collector& collector) { collector.EnableKind(kind, false); });
}

bool msptiActivityIsEnabled(msptiActivityKind kind) { return IsKind(kind) && TheCollector().IsEnabled(kind); }

msptiResult msptiActivityGetNextRecord(uint8_t* buffer, size_t validBufferSizeBytes, msptiActivity** record) {
  thread_local const uint8_t* last_buffer = nullptr;
  thread_local size_t offset = 0;
  if (buffer == nullptr || record == nullptr) return MSPTI_ERROR_INVALID_PARAMETER;
  if (std::exchange(last_buffer, buffer) != buffer) offset = 0;
  const size_t at = std::exchange(offset, 0);
  if (at + sizeof(msptiActivity) > validBufferSizeBytes) return MSPTI_ERROR_MAX_LIMIT_REACHED;
  auto* next = reinterpret_cast<msptiActivity*>(buffer + at);
  const size_t size = pemsim::mspti::RecordSize(next->kind);
  if (size == 0) return MSPTI_ERROR_INNER;
  if (at + size > validBufferSizeBytes) return MSPTI_ERROR_MAX_LIMIT_REACHED;
  offset = at + size;
  *record = next;
  return MSPTI_SUCCESS;
}

msptiResult msptiActivityFlushAll(uint32_t /*flag*/) {
  pemsimRunQueuedWork();
  return TheCollector().buffers.Flush() ? MSPTI_SUCCESS : MSPTI_ERROR_INNER;
}

msptiResult msptiActivityFlushPeriod(uint32_t time) {
  TheCollector().buffers.SetPeriod(std::chrono::milliseconds(time));
  return MSPTI_SUCCESS;
}

msptiResult msptiActivityEnableMarkerDomain(const char* name) {
  return If(name != nullptr, [&](Collector& collector) { collector.EnableDomain(name, true); });
}

msptiResult msptiActivityDisableMarkerDomain(const char* name) {
  return If(name != nullptr, [&](Collector& collector) { collector.EnableDomain(name, false); });
}

msptiResult msptiActivityPushExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t id) {
  return If(IsKind(kind), [&](Collector& collector) { collector.PushExternalId(kind, id); });
}

msptiResult msptiActivityPopExternalCorrelationId(msptiExternalCorrelationKind kind, uint64_t* lastId) {
  if (!IsKind(kind) || lastId == nullptr) return MSPTI_ERROR_INVALID_PARAMETER;
  const std::optional<uint64_t> id = TheCollector().PopExternalId(kind);
  if (id) *lastId = *id;
  return id ? MSPTI_SUCCESS : MSPTI_ERROR_QUEUE_EMPTY;
}
