// The two halves of a `<<<>>>` launch.
#include "pemsim/launch.h"

#include <fmt/core.h>

#include <vector>

#include "runtime/runtime.h"

namespace {

struct LaunchConfig {
  int64_t blocks;
  aclrtStream stream;
};

// Never destroyed: the destructors of the user's own globals may launch kernels.
std::vector<LaunchConfig>& PendingConfigs() {
  thread_local auto& configs = *new std::vector<LaunchConfig>;
  return configs;
}

}  // namespace

void pemsimConfigureLaunch(long blocks, void* stream) { PendingConfigs().push_back({blocks, stream}); }

void pemsimLaunchKernel(const void* bundle, const char* symbol, const void* arguments, unsigned long size) {
  pemsim::Runtime::Call("<<<>>>", [&](pemsim::Runtime& runtime) {
    if (PendingConfigs().empty())
      runtime.RefuseLaunch(fmt::format("kernel {} is called without <<<>>>", pemsim::DisplayName(symbol)));
    const LaunchConfig config = PendingConfigs().back();
    PendingConfigs().pop_back();
    try {
      runtime.CheckStream(config.stream);
    } catch (const pemsim::AclFailure& failure) {
      runtime.RefuseLaunch(fmt::format("cannot launch {}: {}", pemsim::DisplayName(symbol), failure.what()));
    }
    const std::string bytes(static_cast<const char*>(arguments), size);
    runtime.Submit(config.stream, {pemsim::DisplayName(symbol), [=, &runtime] {
                                     runtime.EnqueueLaunch(bundle, symbol, config.blocks, bytes);
                                   }});
  });
}

int pemsimReportFailure(const char* function, int code, const char* message) {
  return pemsim::Runtime::Call(
      function, [&](pemsim::Runtime& /*runtime*/) { throw pemsim::AclFailure(code, message); });
}
