// The state behind the AscendCL calls of one process.
#pragma once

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
#include "profiler/checks/written_memory.h"
#include "runtime/run_folder.h"

namespace pemsim {

class ProfileSession;
struct LaunchRecord;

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

class TapeRecorder;

class Runtime {
 public:
  struct Opaque {};
  // An asynchronous call. `enqueue` checks its operands and queues its work, each time that a graph replays
  // it.
  struct Task {
    std::string name;
    std::function<void()> enqueue;
  };
  struct Graph {
    void* handle = nullptr;
    aclrtStream capturing_stream = nullptr;  // Null once the capture has ended.
    std::vector<Task> tasks;
  };
  struct Stream {
    std::weak_ptr<Graph> capture;
  };
  struct Event {
    std::optional<Cycles> time;
    std::weak_ptr<Graph> capture;  // That it was last recorded in.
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

  // Runs `body` under the runtime's lock, setting the runtime up first if need be. A bad config ends the
  // process with status 2.
  static aclError Call(const char* function, const std::function<void(Runtime&)>& body);
  // Takes this thread's last error message; null if there is none.
  static const char* TakeErrorMessage();
  // The code of this thread's last failed call.
  static aclError& LastError();

  Device& device() { return device_; }
  // The simulated time that all launches so far have taken.
  Cycles clock() const { return clock_; }

  // Null is the default stream.
  void CheckStream(aclrtStream stream) const;
  // Null unless the stream is being captured.
  std::shared_ptr<Graph> CaptureOf(aclrtStream stream) const;
  void Submit(aclrtStream stream, const Task& task) const;
  void Enqueue(std::function<void()> work) { queue_.push_back(std::move(work)); }
  // Runs everything that has been queued. A kernel fault ends the process, unless it is an assertion.
  void Drain();
  // Drains, and then fails if an assertion has failed since the last time.
  void Synchronize();

  void EnqueueLaunch(const void* bundle, const char* symbol, int64_t blocks, std::string arguments);
  // `<<<>>>` returns nothing, so a launch that cannot start ends the process as a fault does.
  [[noreturn]] void RefuseLaunch(const std::string& why);

  // The host copies these bytes out of device memory. Warns if a kernel made some of them from unwritten
  // ones.
  void NoteFetch(const ByteRange& range);
  // The host has learnt something that depends on this section of the config; "*" is all of them. Counts of
  // cores and sizes of memories need no note.
  void NoteSectionRead(const std::string& section);
  // A finding about the host's own calls.
  void Warn(FindingKind kind, const std::string& message);

  WrittenMemory written;
  Handles<Opaque> contexts{"context", ACL_ERROR_RT_CONTEXT_NULL};
  Handles<Stream> streams{"stream", ACL_ERROR_RT_STREAM_CONTEXT};
  Handles<Event> events{"event", ACL_ERROR_RT_PARAM_INVALID};
  Handles<Graph> graphs{"graph", ACL_ERROR_RT_PARAM_INVALID};
  Handles<std::string> binaries{"binary", ACL_ERROR_RT_PARAM_INVALID};
  Handles<Function> functions{"function", ACL_ERROR_RT_PARAM_INVALID};
  aclrtContext default_context = contexts.Create();
  std::map<const std::byte*, HostBlock> host_blocks;
  std::map<const std::byte*, SharedBlock> shared_blocks;
  void* hardware_sync_address = nullptr;

 private:
  struct LoadedModule {
    std::string bytes;
    Module module{bytes};
    bool spooled = false;
  };

  Runtime(std::optional<std::filesystem::path> run_folder, const RunSettings& settings);
  static Runtime& Instance();

  void RunLaunch(LoadedModule& loaded, const LaunchRequest& request, Cycles submitted);
  // Hands the record to `pemsim run`, or else prints its findings. Acts on any error among the
  // first `faults`. The others did not stop the launch, and only decide the exit status.
  void Publish(const LaunchRecord& record, LoadedModule* loaded, size_t faults = SIZE_MAX);

  std::optional<std::filesystem::path> run_folder_;
  RunSettings settings_;
  Device device_;
  std::shared_ptr<ProfileSession> session_;  // Null unless `pemsim run` started the process.
  std::shared_ptr<TapeRecorder> tape_;       // Null unless it asked for one.
  Cycles clock_;
  std::deque<std::function<void()>> queue_;
  std::map<std::string, LoadedModule, std::less<>> modules_;
  std::set<std::string> printed_findings_;
  std::optional<std::string> failed_assertion_;
};

// For a call's output parameter.
template <class T>
T& Out(T* pointer, const char* name) {
  if (pointer == nullptr) throw AclFailure(ACL_ERROR_INVALID_PARAM, std::string(name) + " is null");
  return *pointer;
}

}  // namespace pemsim
