// Sorts the runtime's correlation ids by the program's own phases.
#include <array>
#include <optional>
#include <string>

#include "../common/subscription.h"

namespace {

enum Phase : uint8_t { kPrepare, kCompute, kCleanUp };

void During(Phase phase, const std::function<void()>& work) {
  MUST(msptiActivityPushExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, phase));
  work();
  uint64_t popped = 0;
  MUST(msptiActivityPopExternalCorrelationId(MSPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0, &popped));
}

}  // namespace

int main() {
  std::array<std::string, 3> lines = {"prepare:", "compute:", "clean up:"};
  const auto sort = [&](const msptiActivity& record) {
    const auto& link = sample::As<msptiActivityExternalCorrelation>(record);
    lines.at(link.externalId) += " " + std::to_string(link.correlationId);
  };
  {
    const sample::Device device;
    const sample::Subscription subscription({MSPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION}, sort);
    std::optional<sample::Addition> addition;
    During(kPrepare, [&] { addition.emplace(); });
    During(kCompute, [&] { addition->Run(device.stream()); });
    During(kCleanUp, [&] { addition.reset(); });
  }
  for (const std::string& line : lines) std::puts(line.c_str());
}
