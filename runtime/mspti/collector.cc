#include "runtime/mspti/collector.h"

#include <unistd.h>

#include <cctype>
#include <unordered_map>

namespace pemsim::mspti {
namespace {

// A call that is work takes a correlation id, and a launch takes two: one for the call and one for its task.
enum class Role : uint8_t { kPlain, kWork, kLaunch };

struct Traced {
  msptiCallbackDomain domain = MSPTI_CB_DOMAIN_INVALID;
  msptiCallbackId id = 0;
  Role role = Role::kPlain;
};

const char* NameOf(const HostCall& call) {
  return std::string_view(call.function) == "<<<>>>" ? "aclrtLaunchKernelWithHostArgs" : call.function;
}

Traced TracedAs(const HostCall& call) {
#define PEMSIM_RUNTIME(name, id, role)                                              \
  {                                                                                 \
    "aclrt" #name, { MSPTI_CB_DOMAIN_RUNTIME, MSPTI_CBID_RUNTIME_##id, Role::role } \
  }
#define PEMSIM_HCCL(name, id)                                                 \
  {                                                                           \
    "Hccl" #name, { MSPTI_CB_DOMAIN_HCCL, MSPTI_CBID_HCCL_##id, Role::kWork } \
  }
  static const auto& calls = *new std::unordered_map<std::string_view, Traced>{
      PEMSIM_RUNTIME(SetDevice, DEVICE_SET, kPlain),
      PEMSIM_RUNTIME(ResetDevice, DEVICE_RESET, kPlain),
      PEMSIM_RUNTIME(CreateContext, CONTEXT_CREATED, kPlain),
      PEMSIM_RUNTIME(DestroyContext, CONTEXT_DESTROY, kPlain),
      PEMSIM_RUNTIME(CreateStream, STREAM_CREATED, kPlain),
      PEMSIM_RUNTIME(DestroyStream, STREAM_DESTROY, kPlain),
      PEMSIM_RUNTIME(SynchronizeStream, STREAM_SYNCHRONIZED, kPlain),
      PEMSIM_RUNTIME(LaunchKernel, LAUNCH, kLaunch),
      PEMSIM_RUNTIME(LaunchKernelWithArgsArray, LAUNCH, kLaunch),
      PEMSIM_RUNTIME(LaunchKernelWithConfig, LAUNCH, kLaunch),
      PEMSIM_RUNTIME(LaunchKernelWithHostArgs, LAUNCH, kLaunch),
      PEMSIM_RUNTIME(Malloc, MALLOC, kWork),
      PEMSIM_RUNTIME(MallocCached, MALLOC, kWork),
      PEMSIM_RUNTIME(Free, FREE, kWork),
      PEMSIM_RUNTIME(MallocHost, MALLOC_HOST, kWork),
      PEMSIM_RUNTIME(FreeHost, FREE_HOST, kWork),
      PEMSIM_RUNTIME(MemFlush, FLUSH_CACHE, kWork),
      PEMSIM_RUNTIME(MemInvalidate, INVALID_CACHE, kWork),
      PEMSIM_RUNTIME(Memcpy, MEMCPY, kWork),
      PEMSIM_RUNTIME(MemcpyAsync, MEMCPY_ASYNC, kWork),
      PEMSIM_RUNTIME(Memcpy2d, MEM_CPY2D, kWork),
      PEMSIM_RUNTIME(Memcpy2dAsync, MEM_CPY2D_ASYNC, kWork),
      PEMSIM_RUNTIME(Memset, MEM_SET, kWork),
      PEMSIM_RUNTIME(MemsetAsync, MEM_SET_ASYNC, kWork),
      PEMSIM_RUNTIME(GetMemInfo, MEM_GET_INFO, kWork),
      PEMSIM_HCCL(AllReduce, ALLREDUCE),
      PEMSIM_HCCL(Broadcast, BROADCAST),
      PEMSIM_HCCL(AllGather, ALLGATHER),
      PEMSIM_HCCL(ReduceScatter, REDUCE_SCATTER),
      PEMSIM_HCCL(Reduce, REDUCE),
      PEMSIM_HCCL(AlltoAll, ALL_TO_ALL),
      PEMSIM_HCCL(AlltoAllV, ALL_TO_ALLV),
      PEMSIM_HCCL(Barrier, BARRIER),
      PEMSIM_HCCL(Scatter, SCATTER),
      PEMSIM_HCCL(Send, SEND),
      PEMSIM_HCCL(Recv, RECV),
      PEMSIM_HCCL(BatchSendRecv, SENDRECV),
      {"aclmdlRIExecuteAsync", {.role = Role::kWork}}};
#undef PEMSIM_RUNTIME
#undef PEMSIM_HCCL
  const auto found = calls.find(NameOf(call));
  return found == calls.end() ? Traced() : found->second;
}

uint64_t Stamp(Nanoseconds time) { return static_cast<uint64_t>(time.count()); }
uint32_t DeviceOf(const DeviceWork& work) { return static_cast<uint32_t>(work.place.device); }
uint32_t ProcessId() { return static_cast<uint32_t>(getpid()); }
uint32_t ThreadId() { return static_cast<uint32_t>(gettid()); }
bool IsQueued(const DeviceWork& work) { return work.place.stream != StreamPlace::kNone; }

static_assert(StreamPlace::kNone == MSPTI_INVALID_STREAM_ID);

// "hcom_allReduce_" for HcclAllReduce.
std::string OperatorName(std::string_view function) {
  std::string name(function.substr(std::string_view("Hccl").size()));
  name[0] = static_cast<char>(std::tolower(name[0]));
  return "hcom_" + name + "_";
}

}  // namespace

msptiSubscriberHandle Collector::Subscribe(msptiCallbackFunc callback, void* user_data) {
  const std::lock_guard lock(mutex_);
  if (subscription_.handle != nullptr) return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): handles are never reused, so a stale one is always noticed.
  subscription_ = {reinterpret_cast<msptiSubscriberHandle>(subscriptions_ += 16), callback, user_data};
  pemsimObserve(this);
  return subscription_.handle;
}

msptiResult Collector::Unsubscribe(msptiSubscriberHandle handle) {
  pemsimRunQueuedWork();
  const std::lock_guard lock(mutex_);
  if (subscription_.handle == nullptr) return MSPTI_SUCCESS;
  if (subscription_.handle != handle) return MSPTI_ERROR_INVALID_PARAMETER;
  subscription_ = {};
  pemsimObserve(nullptr);
  return MSPTI_SUCCESS;
}

msptiResult Collector::EnableCallbacks(msptiSubscriberHandle handle, msptiCallbackDomain domain, uint64_t ids,
                                       bool enables) {
  const std::lock_guard lock(mutex_);
  if (subscription_.handle == nullptr) return MSPTI_SUCCESS;
  if (subscription_.handle != handle || domain <= MSPTI_CB_DOMAIN_INVALID || domain >= MSPTI_CB_DOMAIN_SIZE ||
      ids == 0)
    return MSPTI_ERROR_INVALID_PARAMETER;
  uint64_t& enabled = subscription_.enabled[domain];
  enabled = enables ? enabled | ids : enabled & ~ids;
  return MSPTI_SUCCESS;
}

void Collector::EnableKind(msptiActivityKind kind, bool enables) {
  // On a card, what has been queued would be running by now, and so would not see the change.
  if (IsEnabled(kind) != enables) pemsimRunQueuedWork();
  if (enables) {
    kinds_ |= 1U << kind;
    pemsimObserve(this);
  } else {
    kinds_ &= ~(1U << kind);
  }
}

void Collector::EnableDomain(const char* name, bool enables) {
  const std::lock_guard lock(mutex_);
  if (enables) {
    disabled_domains_.erase(name);
  } else {
    disabled_domains_.emplace(name);
  }
}

bool Collector::IsDomainEnabled(std::string_view domain) {
  const std::lock_guard lock(mutex_);
  return !disabled_domains_.contains(domain);
}

void Collector::PushExternalId(msptiExternalCorrelationKind kind, uint64_t id) {
  const std::lock_guard lock(mutex_);
  external_ids_[kind].push_back(id);
}

std::optional<uint64_t> Collector::PopExternalId(msptiExternalCorrelationKind kind) {
  const std::lock_guard lock(mutex_);
  std::vector<uint64_t>& stack = external_ids_[kind];
  if (stack.empty()) return std::nullopt;
  const uint64_t id = stack.back();
  stack.pop_back();
  return id;
}

void Collector::BeforeFork() {
  mutex_.lock();
  buffers.BeforeFork();
}

void Collector::AfterFork(bool is_child) {
  buffers.AfterFork(is_child);
  mutex_.unlock();
}

const char* Collector::Kept(std::string_view text) {
  const std::lock_guard lock(mutex_);
  const auto known = texts_.find(text);
  return (known != texts_.end() ? known : texts_.emplace(text).first)->c_str();
}

uint64_t Collector::NewCorrelation() {
  const std::lock_guard lock(mutex_);
  const uint64_t id = ++last_correlation_;
  for (size_t kind = 0; kind < external_ids_.size() && IsEnabled(MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION);
       ++kind) {
    if (external_ids_[kind].empty()) continue;
    buffers.Add(msptiActivityExternalCorrelation{MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
                                                 static_cast<msptiExternalCorrelationKind>(kind),
                                                 external_ids_[kind].back(), id});
  }
  return id;
}

void Collector::CallBack(HostCall& call, msptiApiCallbackSite site) {
  const Traced traced = TracedAs(call);
  std::unique_lock lock(mutex_);
  const Subscription client = subscription_;
  lock.unlock();
  if (client.callback == nullptr || (client.enabled[traced.domain] >> traced.id & 1) == 0) return;
  const msptiCallbackData data{.callbackSite = site,
                               .functionName = NameOf(call),
                               .functionParams = call.parameters,
                               .functionReturnValue = site == MSPTI_API_EXIT ? &call.result : nullptr,
                               .symbolName = call.kernel == nullptr ? nullptr : Kept(call.kernel),
                               .correlationId = call.correlation,
                               .correlationData = &call.client_data};
  client.callback(client.user_data, traced.domain, traced.id, &data);
}

void Collector::OnEnter(HostCall& call) {
  const Role role = TracedAs(call).role;
  if (role != Role::kPlain) call.correlation = call.outer_correlation = NewCorrelation();
  if (role == Role::kLaunch) call.correlation = NewCorrelation();
  CallBack(call, MSPTI_API_ENTER);
}

void Collector::AddApi(msptiActivityKind kind, const HostCall& call, uint64_t correlation,
                       std::string_view name) {
  if (!IsEnabled(kind)) return;
  buffers.Add(msptiActivityApi{kind,
                               Stamp(call.period.start),
                               Stamp(call.period.end),
                               {ProcessId(), ThreadId()},
                               correlation,
                               Kept(name)});
}

void Collector::OnExit(HostCall& call) {
  const Traced traced = TracedAs(call);
  const std::string_view name = NameOf(call);
  if (name.starts_with("acl") || name.starts_with("Hccl")) {
    const std::string_view outer = call.operation == nullptr ? name : call.operation;
    AddApi(MSPTI_ACTIVITY_KIND_ACL_API, call, call.outer_correlation, outer.substr(0, outer.find('_')));
  }
  if (traced.domain == MSPTI_CB_DOMAIN_RUNTIME)
    AddApi(MSPTI_ACTIVITY_KIND_RUNTIME_API, call, call.correlation, name);
  if (call.kernel != nullptr && call.result == ACL_SUCCESS) {
    for (const msptiActivityKind kind : {MSPTI_ACTIVITY_KIND_API, MSPTI_ACTIVITY_KIND_NODE_API})
      AddApi(kind, call, call.correlation, call.operation != nullptr ? call.operation : call.kernel);
  }
  CallBack(call, MSPTI_API_EXIT);
  // At the exit of the process, what the client's callbacks use may have been destroyed.
  if (name != "exit") buffers.Fill();
}

void Collector::OnKernel(const DeviceWork& work, std::string_view name, std::string_view type) {
  if (!IsEnabled(MSPTI_ACTIVITY_KIND_KERNEL)) return;
  buffers.Add(msptiActivityKernel{MSPTI_ACTIVITY_KIND_KERNEL,
                                  Stamp(work.period.start),
                                  Stamp(work.period.end),
                                  {DeviceOf(work), work.place.stream},
                                  work.correlation,
                                  Kept(type),
                                  Kept(name)});
}

void Collector::OnMemory(const DeviceWork& work, Address address, Bytes size, bool is_release) {
  if (!IsEnabled(MSPTI_ACTIVITY_KIND_MEMORY)) return;
  buffers.Add(msptiActivityMemory{
      MSPTI_ACTIVITY_KIND_MEMORY,
      is_release ? MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE
                 : MSPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
      MSPTI_ACTIVITY_MEMORY_DEVICE, work.correlation, Stamp(work.period.start), Stamp(work.period.end),
      address.value(), static_cast<uint64_t>(size.count()), ProcessId(), DeviceOf(work), work.place.stream});
}

void Collector::OnCopy(const DeviceWork& work, Bytes size, aclrtMemcpyKind kind) {
  if (!IsEnabled(MSPTI_ACTIVITY_KIND_MEMCPY)) return;
  // The two enumerations are in one order, but MSPTI's starts with UNKNOWN.
  const auto copy_kind = static_cast<msptiActivityMemcpyKind>(kind <= ACL_MEMCPY_DEFAULT ? kind + 1 : 0);
  buffers.Add(msptiActivityMemcpy{MSPTI_ACTIVITY_KIND_MEMCPY, copy_kind, static_cast<uint64_t>(size.count()),
                                  Stamp(work.period.start), Stamp(work.period.end), DeviceOf(work),
                                  work.place.stream, work.correlation, IsQueued(work)});
}

void Collector::OnFill(const DeviceWork& work, Bytes size, int32_t value) {
  if (!IsEnabled(MSPTI_ACTIVITY_KIND_MEMSET)) return;
  buffers.Add(msptiActivityMemset{MSPTI_ACTIVITY_KIND_MEMSET, static_cast<uint32_t>(value),
                                  static_cast<uint64_t>(size.count()), Stamp(work.period.start),
                                  Stamp(work.period.end), DeviceOf(work), work.place.stream, work.correlation,
                                  IsQueued(work)});
}

void Collector::OnCommunication(const DeviceWork& work, const Communication& communication) {
  const auto [start, end] = work.period;
  if (IsEnabled(MSPTI_ACTIVITY_KIND_HCCL)) {
    const double bandwidth =
        static_cast<double>(communication.bytes.count()) / static_cast<double>((end - start).count());
    buffers.Add(msptiActivityHccl{MSPTI_ACTIVITY_KIND_HCCL,
                                  Stamp(start),
                                  Stamp(end),
                                  {DeviceOf(work), work.place.stream},
                                  bandwidth,
                                  Kept(communication.function),
                                  Kept(communication.communicator)});
  }
  if (IsEnabled(MSPTI_ACTIVITY_KIND_COMMUNICATION)) {
    buffers.Add(msptiActivityCommunication{MSPTI_ACTIVITY_KIND_COMMUNICATION,
                                           static_cast<msptiCommunicationDataType>(communication.type),
                                           communication.count,
                                           {DeviceOf(work), work.place.stream},
                                           Stamp(start),
                                           Stamp(end),
                                           "MESH",
                                           Kept(OperatorName(communication.function)),
                                           Kept(communication.communicator),
                                           work.correlation});
  }
}

void Collector::OnMarker(const Marker& marker) {
  if (!IsEnabled(MSPTI_ACTIVITY_KIND_MARKER)) return;
  constexpr size_t kDeviceFlagShift = 3;
  const std::optional<StreamPlace>& place = marker.reached_by;
  const bool is_named = !place && marker.kind != Marker::Kind::kEnd;
  msptiActivityMarker record{
      MSPTI_ACTIVITY_KIND_MARKER,
      static_cast<msptiActivityFlag>(1 << (Index(marker.kind) + (place ? kDeviceFlagShift : 0))),
      place ? MSPTI_ACTIVITY_SOURCE_KIND_DEVICE : MSPTI_ACTIVITY_SOURCE_KIND_HOST,
      Stamp(marker.time),
      marker.id,
      {},
      is_named ? Kept(marker.name) : "",
      is_named ? Kept(marker.domain) : ""};
  if (place) {
    record.objectId.ds = {static_cast<uint32_t>(place->device), place->stream};
  } else {
    record.objectId.pt = {ProcessId(), ThreadId()};
  }
  buffers.Add(record);
}

}  // namespace pemsim::mspti
