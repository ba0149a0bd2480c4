// AscendCL: streams and events.
#include <algorithm>

#include "acl/acl.h"
#include "runtime/runtime.h"

using pemsim::AclFailure;
using pemsim::Out;
using pemsim::Parameters;
using pemsim::Runtime;
using pemsim::StreamPlace;

namespace {

void AwaitStream(Runtime& runtime, StreamPlace place) {
  runtime.Await([&] { return runtime.IsIdle(place.device, place.stream); });
}

// Whether the event's records so far have run.
std::function<bool()> IsReached(const std::shared_ptr<Runtime::Event>& event) {
  return [event, wanted = event->queued] { return event->reached >= wanted; };
}

void SubmitChange(Runtime& runtime, aclrtEvent handle, aclrtStream stream, bool records) {
  const auto enqueue = [&runtime, records, event = runtime.events.Get(handle)](StreamPlace place) {
    event->device = place.device;
    runtime.Enqueue({place, [=, &runtime, number = ++event->queued] {
                       event->time =
                           records ? std::optional(runtime.DeviceAt(place.device).clock) : std::nullopt;
                       event->reached = std::max(event->reached, number);
                     }});
  };
  runtime.Submit(stream, {records ? "record event" : "reset event", enqueue});
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    runtime.streams.Get(Out(stream, "stream") = runtime.streams.Create())->place = {Runtime::CurrentDevice(),
                                                                                    ++runtime.last_stream};
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    const StreamPlace place = runtime.streams.Get(stream)->place;
    runtime.streams.Destroy(stream);
    AwaitStream(runtime, place);
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Runtime::Call(Parameters(stream).Of(__func__), [&](Runtime& runtime) {
    if (runtime.CaptureOf(stream))
      throw AclFailure(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured");
    const StreamPlace place = runtime.PlaceOf(stream);
    AwaitStream(runtime, place);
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

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const StreamPlace place = runtime.PlaceOf(stream);
    runtime.Poll();
    Out(status, "status") =
        runtime.IsIdle(place.device, place.stream) ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
  });
}

// A graph replays on one stream, in the order of submission, which already puts the record before the wait.
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const StreamPlace place = runtime.PlaceOf(stream);
    const auto graph = runtime.events.Get(event)->capture.lock();
    if (graph && graph->capturing_stream != nullptr) {
      runtime.streams.Get(stream)->capture = graph;
    } else {
      runtime.Enqueue({.place = place, .try_finish = IsReached(runtime.events.Get(event))});
    }
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { Out(event, "event") = runtime.events.Create(); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.events.Destroy(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.events.Get(event)->capture = runtime.CaptureOf(stream);
    SubmitChange(runtime, event, stream, true);
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { SubmitChange(runtime, event, stream, false); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const auto state = runtime.events.Get(event);
    runtime.Await(IsReached(state));
    runtime.RequireNoFailure(state->device);
  });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
  return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Poll();
    const auto state = runtime.events.Get(event);
    Out(status, "status") = state->time && IsReached(state)() ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                                                              : ACL_EVENT_RECORDED_STATUS_NOT_READY;
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Drain();
    const auto start = runtime.events.Get(startEvent)->time;
    const auto end = runtime.events.Get(endEvent)->time;
    if (!start || !end)
      throw AclFailure(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event has not been recorded");
    runtime.NoteSectionRead("*");
    Out(ms, "ms") = static_cast<float>(runtime.chip().Microseconds(*end - *start) / 1e3);
  });
}
