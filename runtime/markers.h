// The marks, ranges and domains that a process has named with mstx.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "profiler/collect/settings.h"
#include "runtime/observer.h"

namespace pemsim {

class ProfileSession;
class Runtime;

class Markers {
 public:
  explicit Markers(Runtime& runtime) : runtime_(runtime) {}

  // These throw AclFailure. A name has one handle, however often it is created.
  void* CreateDomain(const char* name);
  void DestroyDomain(void* domain);
  void Mark(void* domain, const char* message, aclrtStream stream);
  // 0 if no tool takes it.
  uint64_t Start(void* domain, const char* message, aclrtStream stream);
  void End(uint64_t id);
  void EndAll();

  // The open ranges of this thread or of that stream, outermost first.
  std::vector<RangeName> Around(StreamPlace place) const;

 private:
  struct Range {
    uint64_t id = 0;
    RangeName name;
    std::optional<StreamPlace> place;
    std::thread::id thread;
    std::shared_ptr<ProfileSession> session;
    int32_t lane = 0;   // The lowest that no other open range has.
    Cycles host_start;  // On the session's clock.
    Cycles stream_start;
  };

  // Null if no tool takes it.
  std::shared_ptr<Range> Describe(void* domain, const char* message, aclrtStream stream);
  // Now, and again when its stream comes to it.
  void Announce(const std::shared_ptr<Range>& range, Marker::Kind kind);
  // `reached` is when its stream came to it; empty for the host's own record.
  void Record(Range& range, Marker::Kind kind, std::optional<Cycles> reached);

  Runtime& runtime_;
  std::set<std::string> names_;  // Of every domain so far. A handle is the address of one.
  std::set<const void*> live_domains_;
  std::map<uint64_t, std::shared_ptr<Range>> open_;
  std::set<int32_t> free_lanes_;
  uint64_t last_id_ = 0;
};

}  // namespace pemsim
