// AscendCL: streams and events.
#include "acl/acl.h"
#include "runtime/runtime.h"

using pemsim::AclFailure;
using pemsim::Out;
using pemsim::Runtime;

aclError aclrtCreateStream(aclrtStream* stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { Out(stream, "stream") = runtime.streams.Create(); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.streams.Destroy(stream);
    runtime.Drain();
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    if (runtime.CaptureOf(stream))
      throw AclFailure(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is being captured");
    runtime.Synchronize();
  });
}

// A limit on the host's time would make the result depend on the host.
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t /*mode*/) {
  return Runtime::Call(__func__, [&](Runtime& runtime) { runtime.CheckStream(stream); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.CheckStream(stream);
    runtime.Drain();
    Out(status, "status") = ACL_STREAM_STATUS_COMPLETE;
  });
}

// Work runs in the order of submission, which already puts the record before the wait.
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.CheckStream(stream);
    const auto graph = runtime.events.Get(event)->capture.lock();
    if (graph && graph->capturing_stream != nullptr) runtime.streams.Get(stream)->capture = graph;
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
    const auto state = runtime.events.Get(event);
    state->capture = runtime.CaptureOf(stream);
    const auto record = [&runtime, state] { state->time = runtime.clock(); };
    runtime.Submit(stream, {"record event", [&runtime, record] { runtime.Enqueue(record); }});
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    const auto reset = [state = runtime.events.Get(event)] { state->time.reset(); };
    runtime.Submit(stream, {"reset event", [&runtime, reset] { runtime.Enqueue(reset); }});
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.events.Get(event);
    runtime.Synchronize();
  });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
  return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return Runtime::Call(__func__, [&](Runtime& runtime) {
    runtime.Drain();
    Out(status, "status") = runtime.events.Get(event)->time ? ACL_EVENT_RECORDED_STATUS_COMPLETE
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
    Out(ms, "ms") = static_cast<float>(runtime.device().chip().Microseconds(*end - *start) / 1e3);
  });
}
