// Turns what the runtime reports into MSPTI's callbacks and records.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "mspti/mspti.h"
#include "runtime/mspti/activity_buffers.h"
#include "runtime/observer.h"

namespace pemsim::mspti {

// Its arguments have been checked.
class Collector : public Observer {
 public:
  // Null if there is a subscriber already.
  msptiSubscriberHandle Subscribe(msptiCallbackFunc callback, void* user_data);
  msptiResult Unsubscribe(msptiSubscriberHandle handle);
  // `ids` has a bit for each.
  msptiResult EnableCallbacks(msptiSubscriberHandle handle, msptiCallbackDomain domain, uint64_t ids,
                              bool enables);
  void EnableKind(msptiActivityKind kind, bool enables);
  bool IsEnabled(msptiActivityKind kind) const {
    return (kinds_.load(std::memory_order_relaxed) >> kind & 1) != 0;
  }
  void EnableDomain(const char* name, bool enables);
  void PushExternalId(msptiExternalCorrelationKind kind, uint64_t id);
  std::optional<uint64_t> PopExternalId(msptiExternalCorrelationKind kind);

  void BeforeFork();
  void AfterFork(bool is_child);

  void OnEnter(HostCall& call) override;
  void OnExit(HostCall& call) override;
  void OnKernel(const DeviceWork& work, std::string_view name, std::string_view type) override;
  void OnMemory(const DeviceWork& work, Address address, Bytes size, bool is_release) override;
  void OnCopy(const DeviceWork& work, Bytes size, aclrtMemcpyKind kind) override;
  void OnFill(const DeviceWork& work, Bytes size, int32_t value) override;
  void OnCommunication(const DeviceWork& work, const Communication& communication) override;
  void OnMarker(const Marker& marker) override;
  bool IsDomainEnabled(std::string_view domain) override;

  ActivityBuffers buffers;

 private:
  struct Subscription {
    msptiSubscriberHandle handle = nullptr;
    msptiCallbackFunc callback = nullptr;
    void* user_data = nullptr;
    std::array<uint64_t, MSPTI_CB_DOMAIN_SIZE> enabled{};
  };

  uint64_t NewCorrelation();
  void CallBack(HostCall& call, msptiApiCallbackSite site);
  void AddApi(msptiActivityKind kind, const HostCall& call, uint64_t correlation, std::string_view name);
  // A copy that lasts as long as the process.
  const char* Kept(std::string_view text);

  std::atomic<uint32_t> kinds_ = 0;
  std::mutex mutex_;  // For all that follows.
  Subscription subscription_;
  uintptr_t subscriptions_ = 0;
  uint64_t last_correlation_ = 0;
  std::array<std::vector<uint64_t>, MSPTI_EXTERNAL_CORRELATION_KIND_SIZE> external_ids_;
  std::set<std::string, std::less<>> disabled_domains_;
  std::set<std::string, std::less<>> texts_;
};

}  // namespace pemsim::mspti
