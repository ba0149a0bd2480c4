// The state behind the AscendCL calls of one process.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "acl/acl_base.h"
#include "cores/device.h"
#include "memory/zero_pages.h"
#include "pemsim/embedding.h"
#include "profiler/checks/written_memory.h"
#include "runtime/markers.h"
#include "runtime/run_folder.h"
#include "runtime/work_queue.h"

namespace pemsim {

class ProfileSession;
struct LaunchRecord;
struct Report;

// A failed call. Its code is returned, and its message is printed and kept for aclGetRecentErrMsg.
class AclFailure : public std::runtime_error {
 public:
  AclFailure(aclError code, const std::string& message) : std::runtime_error(message), code_(code) {}
  aclError code() const { return code_; }

 private:
  aclError code_;
};

// Handles of one kind. They are numbers that are never reused, so a stale one is always noticed.
template <class Object>
class Handles {
 public:
  Handles(std::string_view kind, aclError error) : kind_(kind), error_(error) {}

  void* Create() {
    void* handle = reinterpret_cast<void*>(next_ += 16);  // NOLINT(performance-no-int-to-ptr)
    objects_[handle] = std::make_shared<Object>();
    return handle;
  }
  bool Has(void* handle) const { return objects_.contains(handle); }
  // Queued work shares the object, so that it may outlive its handle.
  const std::shared_ptr<Object>& Get(void* handle) const {
    const auto found = objects_.find(handle);
    if (found == objects_.end())
      throw AclFailure(error_, "the " + kind_ + " was never created, or has been destroyed");
    return found->second;
  }
  void Destroy(void* handle) {
    Get(handle);
    objects_.erase(handle);
  }

 private:
  std::string kind_;
  aclError error_;
  uintptr_t next_ = 0x1000;
  std::map<void*, std::shared_ptr<Object>> objects_;
};

// A call's parameters as a struct would hold them, for callbacks.
class Parameters {
 public:
  template <class... Values>
  explicit Parameters(const Values&... values) {
    static_assert(sizeof...(Values) <= kMost && ((sizeof(Values[1]) <= sizeof(uint64_t)) && ...));
    size_t end = 0;
    const auto append = [&]<class Value>(const Value& value) {
      const size_t at = AlignedOffset(end, alignof(Value));
      new (&bytes_[at]) Value(value);
      end = at + sizeof(Value[1]);
    };
    (append(values), ...);
  }

  // It must be used within the same full expression.
  HostCall Of(const char* function) const { return {function, bytes_.data()}; }

 private:
  static constexpr size_t kMost = 10;

  alignas(uint64_t) std::array<std::byte, kMost * sizeof(uint64_t)> bytes_{};
};

class Plugin;
class TapeRecorder;

class Runtime {
 public:
  struct Context {
    int32_t device = 0;
  };
  // An asynchronous call. `enqueue` checks its operands and queues its work, each time that a graph replays
  // it.
  struct Task {
    std::string name;
    std::function<void(StreamPlace)> enqueue;
  };
  struct Graph {
    void* handle = nullptr;
    aclrtStream capturing_stream = nullptr;  // Null once the capture has ended.
    std::vector<Task> tasks;
  };
  struct Stream {
    StreamPlace place;
    std::weak_ptr<Graph> capture;
  };
  struct Event {
    std::optional<Cycles> time;
    std::weak_ptr<Graph> capture;  // That it was last recorded in.
    int32_t device = 0;
    uint64_t queued = 0;  // Its records are numbered: the last to be queued, and the last to have run.
    uint64_t reached = 0;
  };
  struct Function {
    std::shared_ptr<std::string> binary;
    std::string symbol;
  };
  struct HostBlock {
    size_t size;
    ZeroPages pages;
  };
  struct SharedBlock {
    size_t size;
    std::byte* device;
  };
  struct DeviceState {
    int32_t number = 0;
    std::unique_ptr<Device> device;
    Cycles clock;         // The simulated time of its kernels and collectives so far, which events read.
    Nanoseconds free_at;  // When its last work ended, on the clock of Now().
    aclrtContext default_context = nullptr;
    void* hardware_sync_address = nullptr;
    std::optional<AclFailure> failure;  // Of queued work. The next synchronisation returns it.
    bool is_interrupted = false;  // By a signal. Launches are dropped until a synchronisation has said so.
  };

  // Runs `body` under the runtime's lock, setting the runtime up first if need be. A bad config ends the
  // process with status 2.
  static aclError Call(HostCall call, const std::function<void(Runtime&)>& body);
  // The call that this thread is in.
  static const HostCall& ThisCall();
  // Takes this thread's last error message; null if there is none.
  static const char* TakeErrorMessage();
  // The code of this thread's last failed call.
  static aclError& LastError();
  // Null unless a tool has subscribed.
  static Observer* observer();
  // Of this thread's context.
  static int32_t& CurrentDevice();

  const Chip& chip() const { return runs_.back().settings.chip; }
  // Null unless `pemsim run` started the process.
  const std::shared_ptr<ProfileSession>& session() const { return runs_.back().session; }
  // Throws AclFailure if the chip's config has no such device.
  DeviceState& DeviceAt(int64_t number);
  // The device that has, or once had, memory at the address; or null.
  DeviceState* OwnerOf(Address address);
  Bytes DeviceMemoryUsed() const;
  // The contents of a range of any device's memory. Throws AclFailure, in which `name` stands for the
  // pointer.
  std::byte* DeviceBytes(std::string_view name, const void* pointer, size_t size);
  // The host or another device has written these bytes, which may be device memory, perhaps copying them from
  // `from`.
  void NoteWrite(const void* pointer, size_t size, const void* from = nullptr);

  // The host's own time, moved on whenever a device has got ahead of it. No two readings are equal.
  Nanoseconds Now();
  // Work that is being run takes a device for that long, from the start of the drain or else once it is free.
  Period Occupy(int32_t device, Cycles duration);
  void KeepBusy(int32_t device, Nanoseconds until);
  Nanoseconds ToNanoseconds(Cycles duration) const;

  // Null is the default stream of the thread's device. Throws AclFailure.
  StreamPlace PlaceOf(aclrtStream stream) const;
  // Null unless the stream is being captured.
  std::shared_ptr<Graph> CaptureOf(aclrtStream stream) const;
  void Submit(aclrtStream stream, const Task& task) const;
  // An AclFailure from its start becomes the device's.
  void Enqueue(Work work);
  // Runs everything that has been queued and waits for no other rank. A kernel fault ends the process, unless
  // it is an assertion.
  void Drain();
  // Drains until `is_done`. Other threads can make calls meanwhile.
  void Await(const std::function<bool()>& is_done);
  // Drains, for a caller that asks again if work is left.
  void Poll();
  // With no stream, for all of the device's.
  bool IsIdle(int32_t device, std::optional<uint32_t> stream = std::nullopt) const;
  // Fails if the device's queued work has since the last time.
  void RequireNoFailure(int32_t device);

  void EnqueueLaunch(StreamPlace place, const void* bundle, const char* symbol, int64_t blocks,
                     std::string arguments);
  // `<<<>>>` returns nothing, so a launch that cannot start ends the process as a fault does.
  [[noreturn]] void RefuseLaunch(const std::string& why);

  // The host copies these bytes out of device memory. Warns if a kernel made some of them from unwritten
  // ones.
  void NoteFetch(const ByteRange& range);
  // The host has learnt something that depends on this section of the config; "*" is all of them. Counts of
  // cores and sizes of memories need no note.
  void NoteSectionRead(const std::string& section);
  // A finding about the host's own calls. An error decides the exit status, but the program goes on.
  void AddFinding(FindingKind kind, Severity severity, const std::string& message);

  // See pemsim/embedding.h.
  void JoinRun(const std::filesystem::path& folder);
  void LeaveRun();

  WrittenMemory written;
  Markers markers{*this};
  Handles<Context> contexts{"context", ACL_ERROR_RT_CONTEXT_NULL};
  Handles<Stream> streams{"stream", ACL_ERROR_RT_STREAM_CONTEXT};
  Handles<Event> events{"event", ACL_ERROR_RT_PARAM_INVALID};
  Handles<Graph> graphs{"graph", ACL_ERROR_RT_PARAM_INVALID};
  Handles<std::string> binaries{"binary", ACL_ERROR_RT_PARAM_INVALID};
  Handles<Function> functions{"function", ACL_ERROR_RT_PARAM_INVALID};
  uint32_t last_stream = StreamPlace::kDefault;
  std::map<const std::byte*, HostBlock> host_blocks;
  std::map<const std::byte*, SharedBlock> shared_blocks;

 private:
  struct LoadedModule {
    std::string bytes;
    Module module{bytes};
  };

  // What `pemsim run` has asked of the process, or else what its environment says.
  struct Run {
    std::optional<std::filesystem::path> folder;
    RunSettings settings;
    std::shared_ptr<ProfileSession> session;
    std::shared_ptr<TapeRecorder> tape;  // Null unless it asked for one.
    std::shared_ptr<std::deque<Plugin>> plugins;
    std::set<const LoadedModule*> spooled;
  };

  struct Submission {
    StreamPlace place;
    uint64_t correlation;
    Cycles time;  // On the session's clock.
    std::vector<RangeName> ranges;
  };

  explicit Runtime(const std::optional<std::filesystem::path>& run_folder);
  static Runtime& Instance();
  static Run StartRun(const std::optional<std::filesystem::path>& folder);
  static aclError CallLocked(HostCall& call, bool is_timed, const std::function<void(Runtime&)>& body);
  // Gives each device the chip of the present run.
  void RenewDevices();
  void Finish();
  // Gives up the collectives that lack a rank.
  void DrainForGood(const std::string& why);

  void RunLaunch(LoadedModule& loaded, const LaunchRequest& request, const Submission& submission);
  // Says something while a launch runs.
  void Note(const std::string& text) const;
  // Hands the record to `pemsim run`, or else prints its findings. Then acts on its errors: a fault that
  // stopped the launch ends the process, and the others only decide the exit status.
  void Publish(const LaunchRecord& record, LoadedModule* loaded);
  // With its findings judged as the user has asked.
  Report ReportOf(const LaunchRecord& record, const LoadedModule* loaded) const;

  std::vector<Run> runs_;  // The last is in force.
  std::map<int32_t, DeviceState> devices_;
  std::unique_ptr<WorkQueue> queue_;
  Nanoseconds clock_lead_;
  Nanoseconds last_reading_;
  Nanoseconds drain_began_;
  std::map<std::string, LoadedModule, std::less<>> modules_;
  std::set<std::string> printed_findings_;
};

// For a call's output parameter.
template <class T>
T& Out(T* pointer, const char* name) {
  if (pointer == nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, std::string(name) + " is null");
  return *pointer;
}

}  // namespace pemsim
