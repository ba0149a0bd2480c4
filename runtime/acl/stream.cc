// AscendCL: streams and events.
#include <fmt/core.h>

#include <algorithm>

#include "acl/acl.h"
#include "runtime/runtime.h"

using pemsim::AclFailure;
using pemsim::Out;
using pemsim::Parameters;
using pemsim::Runtime;
using pemsim::StreamPlace;

namespace {

using Maker = Runtime::Event::Maker;
using EventRecord = std::shared_ptr<Runtime::EventRecord>;

// Holds its stream until another has come to a record.
class EventWait : public pemsim::Task {
 public:
  explicit EventWait(EventRecord record) : record_(std::move(record)) {}

  bool LooksAbroad() const override { return record_->device != place.device; }
  std::optional<pemsim::Cycles> End() override {
    if (!record_->time) return std::nullopt;
    known.Join(record_->known);
    return std::max(start, *record_->time);
  }

 private:
  EventRecord record_;
};

void SubmitRecord(Runtime& runtime, aclrtEvent handle, aclrtStream stream, bool resets) {
  const auto enqueue = [&runtime, resets, event = runtime.events.Get(handle)](StreamPlace place) {
    event->latest = std::make_shared<Runtime::EventRecord>(Runtime::EventRecord{place.device, resets});
    runtime.Enqueue(place,
                    std::make_unique<pemsim::Callback>([record = event->latest](const pemsim::Task& task) {
                      record->time = task.start;
                      record->known = task.known;
                    }));
  };
  runtime.Submit(stream, {resets ? "reset event" : "record event", enqueue});
}

aclError CreateEvent(const char* function, aclrtEvent* event, Maker maker, uint32_t flags) {
  return Runtime::Call(function, [&](Runtime& runtime) {
    aclrtEvent& handle = Out(event, "event");
    runtime.RequireContext();
    handle = runtime.events.Create();
    *runtime.events.Get(handle) = {maker, flags};
  });
}

void RequireFlag(const Runtime::Event& event, uint32_t flag, std::string_view name, aclError code) {
  if ((event.flags & flag) == 0)
    throw AclFailure(code, fmt::format("the event was created without {}", name));
}

pemsim::Cycles TimeOf(const Runtime::Event& event) {
  RequireFlag(event, ACL_EVENT_TIME_LINE, "ACL_EVENT_TIME_LINE", ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
  if (!event.latest || event.latest->resets)
    throw AclFailure(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event has not been recorded");
  if (!event.latest->time) {
    throw AclFailure(
        ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
        "a stream has not come to its event yet; call aclrtSynchronizeStream or aclrtSynchronizeEvent first");
  }
  return *event.latest->time;
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    aclrtStream& handle = Out(stream, "stream");
    runtime.RequireContext();
    handle = runtime.streams.Create();
    *runtime.streams.Get(handle) = {{Runtime::CurrentDevice(), ++runtime.last_stream},
                                    runtime.CurrentContext()};
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    const StreamPlace place = runtime.streams.Get(stream)->place;
    runtime.streams.Destroy(stream);
    runtime.Await({place.device, place.stream});
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.streams.Destroy(stream); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    if (runtime.CaptureOf(stream))
      throw AclFailure(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured");
    const StreamPlace place = runtime.PlaceOf(stream);
    runtime.Await({place.device, place.stream});
    runtime.RequireNoFailure(place.device);
  });
}

// A limit on the host's time would make the result depend on the host.
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t /*mode*/) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.PlaceOf(stream); });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    Out(streamId, "streamId") = static_cast<int32_t>(runtime.PlaceOf(stream).stream);
  });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const StreamPlace place = runtime.PlaceOf(stream);
    const pemsim::StreamChoice choice{place.device, place.stream};
    const bool is_idle = runtime.Poll(place.device, [&] { return runtime.IsIdle(choice); });
    Out(status, "status") = is_idle ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    if (is_idle) runtime.Learn(choice);
  });
}

// A graph replays on one stream, in the order of submission, which already puts the record before the wait.
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const StreamPlace place = runtime.PlaceOf(stream);
    RequireFlag(*runtime.events.Get(event), ACL_EVENT_SYNC, "ACL_EVENT_SYNC",
                ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    const auto graph = runtime.events.Get(event)->capture.lock();
    if (graph && graph->capturing_stream != nullptr) {
      runtime.streams.Get(stream)->capture = graph;
    } else if (const EventRecord record = runtime.events.Get(event)->latest) {
      runtime.Enqueue(place, std::make_unique<EventWait>(record));
    }
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return CreateEvent(__func__, event, Maker::kPlain, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE);
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
  return CreateEvent(__func__, event, Maker::kWithFlag, flag);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return CreateEvent(__func__, event, Maker::kEx, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.events.Destroy(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.events.Get(event)->capture = runtime.CaptureOf(stream);
    SubmitRecord(runtime, event, stream, false);
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const Runtime::Event& state = *runtime.events.Get(event);
    if (state.maker == Maker::kEx)
      throw AclFailure(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "an event of aclrtCreateEventExWithFlag cannot be reset; record it again");
    RequireFlag(state, ACL_EVENT_SYNC, "ACL_EVENT_SYNC", ACL_ERROR_RT_FEATURE_NOT_SUPPORT);
    if (state.maker == Maker::kPlain) {
      runtime.AddFinding({pemsim::FindingKind::kUnsupported, pemsim::Severity::kWarning,
                          "resetting an event of aclrtCreateEvent is undefined. Create it by "
                          "aclrtCreateEventWithFlag, with ACL_EVENT_SYNC"},
                         runtime.CallerStack());
    }
    SubmitRecord(runtime, event, stream, true);
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const EventRecord record = runtime.events.Get(event)->latest;
    if (!record) return;
    runtime.Await(record->device, [&] { return record->time.has_value(); });
    runtime.Learn(record->known, *record->time);
    runtime.RequireNoFailure(record->device);
  });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
  return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const EventRecord record = runtime.events.Get(event)->latest;
    const bool is_reached = record && runtime.Poll(record->device, [&] { return record->time.has_value(); });
    const bool has_nothing = !record && runtime.events.Get(event)->maker == Maker::kEx;
    Out(status, "status") = has_nothing || (is_reached && !record->resets)
                                ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    if (is_reached) runtime.Learn(record->known, *record->time);
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.CatchUp();
    const pemsim::Cycles start = TimeOf(*runtime.events.Get(startEvent));
    const pemsim::Cycles end = TimeOf(*runtime.events.Get(endEvent));
    runtime.NoteSectionRead("*");
    Out(ms, "ms") = static_cast<float>(runtime.chip().Microseconds(end - start) / 1e3);
  });
}
