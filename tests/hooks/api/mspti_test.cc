// MSPTI and mstx, as a tool sees them.
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <set>
#include <thread>

#include "mstx/ms_tools_ext.h"
#include "tests/hooks/api/client.h"

#if !__has_feature(thread_sanitizer) && !defined(__clang_analyzer__)
#error "These tests are meant to run under ThreadSanitizer"
#endif

namespace pemsim {
namespace {

constexpr auto kMarker = MSPTI_ACTIVITY_KIND_MARKER;
constexpr auto kKernel = MSPTI_ACTIVITY_KIND_KERNEL;
constexpr auto kRuntime = MSPTI_ACTIVITY_KIND_RUNTIME_API;

// doctest takes its operands by reference, which packed members do not allow.
uint64_t Value(uint64_t member) { return member; }
std::string Text(const char* member) { return member; }

TEST_CASE("records have the vendor's layout") {
  using Sizes = std::vector<size_t>;
  CHECK(Sizes{sizeof(msptiActivityMarker), sizeof(msptiActivityKernel), sizeof(msptiActivityApi),
              sizeof(msptiActivityHccl), sizeof(msptiActivityMemory), sizeof(msptiActivityMemset),
              sizeof(msptiActivityMemcpy), sizeof(msptiActivityExternalCorrelation),
              sizeof(msptiActivityCommunication),
              sizeof(msptiCallbackData)} == Sizes{56, 56, 48, 56, 64, 56, 56, 24, 72, 72});
  CHECK(Sizes{offsetof(msptiActivityMarker, objectId), offsetof(msptiActivityMarker, domain),
              offsetof(msptiActivityKernel, name), offsetof(msptiActivityApi, name),
              offsetof(msptiActivityHccl, commName), offsetof(msptiActivityMemory, streamId),
              offsetof(msptiActivityMemcpy, isAsync),
              offsetof(msptiActivityCommunication, correlationId)} == Sizes{28, 44, 44, 36, 44, 60, 48, 64});
}

TEST_CASE("misuse of MSPTI gives the vendor's codes") {
  constexpr auto kInvalid = MSPTI_ERROR_INVALID_PARAMETER;
  msptiSubscriberHandle other = nullptr;
  uint64_t id = 0;
  CHECK(msptiUnsubscribe(other) == MSPTI_SUCCESS);
  CHECK(msptiSubscribe(nullptr, nullptr, nullptr) == kInvalid);
  const Client client({});
  CHECK(msptiSubscribe(&other, nullptr, nullptr) == MSPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
  CHECK(msptiUnsubscribe(other) == kInvalid);
  CHECK(msptiEnableDomain(1, other, MSPTI_CB_DOMAIN_RUNTIME) == kInvalid);
  CHECK(msptiEnableDomain(1, client.handle, MSPTI_CB_DOMAIN_SIZE) == kInvalid);
  CHECK(msptiEnableCallback(1, client.handle, MSPTI_CB_DOMAIN_HCCL, 63) == MSPTI_SUCCESS);
  CHECK(msptiEnableCallback(1, client.handle, MSPTI_CB_DOMAIN_HCCL, 64) == kInvalid);
  CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_INVALID) == kInvalid);
  CHECK(msptiActivityEnable(MSPTI_ACTIVITY_KIND_COUNT) == kInvalid);
  CHECK(msptiActivityRegisterCallbacks(nullptr, nullptr) == kInvalid);
  CHECK(msptiActivityPopExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2, nullptr) == kInvalid);
  CHECK(msptiActivityPopExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2, &id) ==
        MSPTI_ERROR_QUEUE_EMPTY);
  uint64_t unknown = 77;
  msptiActivity* record = nullptr;
  CHECK(msptiActivityGetNextRecord(reinterpret_cast<uint8_t*>(&unknown), sizeof unknown, &record) ==
        MSPTI_ERROR_INNER);
}

TEST_CASE("a callback gets every field, and may call the runtime") {
  struct Parameters {
    void* pointer;
    size_t room;
    int32_t value;
    size_t count;
  };
  std::vector<std::string> seen;
  static uint64_t correlation = 0;
  const auto callback = [](void* list, msptiCallbackDomain, msptiCallbackId, const msptiCallbackData* call) {
    std::string text = call->functionName;
    if (call->callbackSite == MSPTI_API_ENTER) {
      const auto& parameters = *static_cast<const Parameters*>(call->functionParams);
      *call->correlationData += parameters.value + parameters.count;
      CHECK(aclrtSynchronizeStream(nullptr) == ACL_SUCCESS);
    } else {
      text += " " + std::to_string(*call->correlationData) + " " +
              std::to_string(*static_cast<const aclError*>(call->functionReturnValue));
      correlation = call->correlationId;
    }
    static_cast<std::vector<std::string>*>(list)->push_back(text);
  };
  int32_t* buffer = Upload<int32_t>({0, 0});
  Client client({MSPTI_ACTIVITY_KIND_MEMSET}, callback, &seen);
  msptiEnableCallback(1, client.handle, MSPTI_CB_DOMAIN_RUNTIME, MSPTI_CBID_RUNTIME_MEM_SET);
  aclrtMemset(buffer, 8, 100, 9);
  aclrtMemset(buffer, 8, 100, 8);
  msptiEnableDomain(0, client.handle, MSPTI_CB_DOMAIN_RUNTIME);
  aclrtMemset(buffer, 8, 1, 1);
  CHECK(seen == std::vector<std::string>{"aclrtMemset", "aclrtMemset 109 100000", "aclrtMemset",
                                         "aclrtMemset 108 0"});
  const auto fills = client.Records<msptiActivityMemset>(MSPTI_ACTIVITY_KIND_MEMSET);
  REQUIRE(fills.size() == 2);
  CHECK(Value(fills[0].correlationId) == correlation);
  CHECK((fills[0].value == 100 && fills[0].bytes == 8 && fills[0].isAsync == 0));
}

TEST_CASE("host and device share a clock, on which a kernel takes its simulated time") {
  const auto wall = [] {
    return static_cast<uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
  };
  int32_t* counter = Upload<int32_t>({0});
  aclrtStream stream = NewStream();
  std::array<aclrtEvent, 2> events{};
  for (aclrtEvent& event : events) aclrtCreateEvent(&event);
  Client client({kKernel, kMarker, kRuntime, MSPTI_ACTIVITY_KIND_NODE_API});
  const mstxRangeId range = mstxRangeStartA("both", stream);
  aclrtRecordEvent(events[0], stream);
  LaunchCount(counter, stream);
  LaunchCount(counter, stream);
  aclrtRecordEvent(events[1], stream);
  mstxRangeEnd(range);
  aclrtSynchronizeStream(stream);
  float milliseconds = 0;
  aclrtEventElapsedTime(&milliseconds, events[0], events[1]);

  const auto kernels = client.Records<msptiActivityKernel>(kKernel);
  const auto calls = client.Records<msptiActivityApi>(kRuntime);
  const auto markers = client.Records<msptiActivityMarker>(kMarker);
  REQUIRE((kernels.size() == 2 && calls.size() == 3 && markers.size() == 4));
  CHECK(Text(kernels[0].name) + Text(kernels[0].type) == "countKERNEL_AIVEC");
  CHECK(std::ranges::is_sorted(std::vector<uint64_t>{
      markers[0].timestamp, calls[0].start, calls[1].end, markers[1].timestamp, calls[2].start,
      kernels[0].start, kernels[0].end, kernels[1].start, kernels[1].end, calls[2].end}));
  CHECK(static_cast<double>(markers[3].timestamp - markers[2].timestamp) == Near(milliseconds * 1e6, 0.002));
  CHECK(Value(kernels[1].correlationId) == Value(calls[1].correlationId));
  CHECK(Value(kernels[1].correlationId) == kernels[0].correlationId + 2);
  CHECK(client.Records<msptiActivityApi>(MSPTI_ACTIVITY_KIND_NODE_API).size() == 2);
  CHECK(static_cast<double>(calls[2].end) == Near(static_cast<double>(wall()), 1e-6));
}

TEST_CASE("each new correlation id is tied to the top of every external stack") {
  Client client({MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION});
  uint64_t id = 0;
  msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 5);
  msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, 6);
  msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1, 7);
  size_t size = 0;
  for (const auto kind : {MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM1,
                          MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0}) {
    aclrtGetMemInfo(ACL_HBM_MEM, &size, &size);
    aclrtSynchronizeStream(nullptr);
    msptiActivityPopExternalCorrelationId(kind, &id);
  }
  std::vector<uint64_t> ids;
  for (const auto& record :
       client.Records<msptiActivityExternalCorrelation>(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION))
    ids.push_back(Value(record.externalId));
  CHECK(ids == std::vector<uint64_t>{6, 7, 5, 7, 5});
}

TEST_CASE("marker domains are switched by name, even before they exist") {
  CHECK(mstxRangeStartA("no tool is attached", nullptr) == MSTX_INVALID_ID);
  Client client({kMarker});
  msptiActivityDisableMarkerDomain("late");
  mstxDomainHandle_t domain = mstxDomainCreateA("late");
  CHECK(mstxDomainCreateA("default") == nullptr);
  CHECK(mstxDomainRangeStartA(domain, "off", nullptr) == MSTX_INVALID_ID);
  msptiActivityEnableMarkerDomain("late");
  mstxDomainMarkA(domain, "on", nullptr);
  mstxMarkA(std::string(255, 'x').c_str(), nullptr);
  CHECK_CONTAINS(RecentError(), "the message has 255 bytes");
  mstxDomainDestroy(domain);
  mstxDomainMarkA(domain, "gone", nullptr);
  CHECK_CONTAINS(RecentError(), "has been destroyed");
  const auto markers = client.Records<msptiActivityMarker>(kMarker);
  REQUIRE(markers.size() == 1);
  CHECK(Text(markers[0].domain) + "@" + Text(markers[0].name) == "late@on");
}

TEST_CASE("records wait for a client that has no buffer, or too small a one") {
  Client client({kMarker});
  for (const size_t size : {0, 8}) {
    client.buffer_size = size;
    for (int i = 0; i < 100; ++i) mstxMarkA("waiting", nullptr);
    CHECK(msptiActivityFlushAll(0) == MSPTI_ERROR_INNER);
  }
  client.buffer_size = sizeof(msptiActivityMarker);
  CHECK(client.Records<msptiActivityMarker>(kMarker).size() == 200);
  CHECK(client.buffers_out == 0);
}

TEST_CASE("the buffer callbacks may call the runtime, and flush") {
  Client client({kMarker, kRuntime});
  client.in_callbacks = [] {
    aclrtSynchronizeStream(nullptr);
    if (static std::atomic<int> flushes = 0; ++flushes < 20) msptiActivityFlushAll(0);
  };
  for (int i = 0; i < 1000; ++i) mstxMarkA("again", nullptr);
  msptiActivityDisable(kRuntime);
  CHECK(client.Records<msptiActivityMarker>(kMarker).size() == 1000);
}

TEST_CASE("a period delivers records with no flush") {
  Client client({kMarker});
  mstxMarkA("soon", nullptr);
  CHECK(client.completed == 0);
  msptiActivityFlushPeriod(5);
  for (int i = 0; i < 6000 && client.completed == 0; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  msptiActivityFlushPeriod(0);
  CHECK(client.completed == 1);
}

TEST_CASE("eight threads making 100,000 calls lose no record") {
  constexpr size_t kThreads = 8;
  constexpr size_t kRounds = 2500;  // Of five calls each.
  constexpr size_t kRoundsToLaunch = 50;
  static std::atomic<size_t> callbacks = 0;
  std::vector<int32_t*> counters(kThreads);
  for (int32_t*& counter : counters) counter = Upload<int32_t>({0});
  Client client({kMarker, kKernel, kRuntime, MSPTI_ACTIVITY_KIND_MEMORY, MSPTI_ACTIVITY_KIND_MEMSET},
                [](void*, msptiCallbackDomain, msptiCallbackId, const msptiCallbackData*) {
                  callbacks.fetch_add(1, std::memory_order_relaxed);
                });
  client.buffer_size = 1 << 16;
  msptiEnableDomain(1, client.handle, MSPTI_CB_DOMAIN_RUNTIME);
  const auto work = [](int32_t* counter) {
    aclrtSetDevice(0);
    aclrtStream stream = nullptr;
    aclrtCreateStream(&stream);
    for (size_t round = 0; round < kRounds; ++round) {
      void* buffer = nullptr;
      const mstxRangeId range = mstxRangeStartA("round", stream);
      aclrtMalloc(&buffer, 64, ACL_MEM_MALLOC_HUGE_FIRST);
      aclrtMemsetAsync(buffer, 64, 1, 64, stream);
      if (round % kRoundsToLaunch == 0) LaunchCount(counter, stream);
      if (round % 500 == 0) msptiActivityFlushAll(0);
      mstxRangeEnd(range);
      aclrtSynchronizeStream(stream);
      aclrtFree(buffer);
    }
  };
  {
    std::vector<std::jthread> threads(kThreads);
    for (size_t i = 0; i < kThreads; ++i) threads[i] = std::jthread(work, counters[i]);
  }
  constexpr size_t kLaunches = kThreads * kRounds / kRoundsToLaunch;
  constexpr size_t kTraced = 2 * kThreads + 4 * kThreads * kRounds + kLaunches;
  CHECK(callbacks == 2 * kTraced);
  CHECK(client.Records<msptiActivityMarker>(kMarker).size() == 4 * kThreads * kRounds);
  CHECK(client.Records<msptiActivityMemory>(MSPTI_ACTIVITY_KIND_MEMORY).size() == 2 * kThreads * kRounds);
  CHECK(client.Records<msptiActivityMemset>(MSPTI_ACTIVITY_KIND_MEMSET).size() == kThreads * kRounds);
  CHECK(client.Records<msptiActivityKernel>(kKernel).size() == kLaunches);
  const auto calls = client.Records<msptiActivityApi>(kRuntime);
  std::set<uint64_t> ids;
  for (const msptiActivityApi& call : calls) ids.insert(Value(call.correlationId));
  CHECK(calls.size() == kTraced);
  // Setting the device, and the streams' creations and synchronisations, all have 0.
  CHECK(ids.size() == kTraced - 2 * kThreads - kThreads * kRounds + 1);
  for (int32_t* counter : counters) CHECK(Download(counter, 1)[0] == kRounds / kRoundsToLaunch);
}

}  // namespace
}  // namespace pemsim
