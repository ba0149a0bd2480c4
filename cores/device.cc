#include "cores/device.h"

#include <fmt/core.h>

#include <algorithm>

#include "cores/block_scheduler.h"
#include "cores/code_map.h"
#include "cores/watchdog.h"

namespace pemsim {
namespace {

constexpr Bytes kAddressesOfDevice(int64_t{1} << 42);

void Simulate(Launch& launch, const std::deque<Core>& cores, std::vector<CorePlace>& places) {
  for (const Core& core : cores) places.push_back(core.place());
  const auto operation_at = [&launch](Site site) -> const Operation* {
    const EncodedInstruction* encoded = PipeInstructionAt(launch, site);
    return encoded == nullptr ? nullptr : &encoded->operation;
  };
  Coverage since_sample(launch);
  const auto sample_loop = [&] {
    return std::exchange(since_sample, Coverage(launch)).LoopAround(BusiestCore(cores).site());
  };
  const LaunchRequest& request = launch.request;
  const LaunchEvent event{
      request.kernel->symbol, request.blocks, request.module->bundle().auto_sync, places, launch.result,
      operation_at,           sample_loop};
  for (Probe* probe : launch.probes.all) probe->OnLaunchStart(event);
  RunToEnd(launch, cores);
  for (const auto& [id, site] : launch.cross_core_flags.Leftovers()) {
    launch.Warn(
        FindingKind::kUnconsumedFlag, site,
        fmt::format(
            "cross-core flag {} is still set when the launch ends; on a card it can upset the next kernel",
            id));
  }
}

void Collect(Launch& launch, std::deque<Core>& cores) {
  LaunchResult& result = launch.result;
  result.cycles = launch.events.now();
  for (const Core& core : cores) result.cycles = std::max(result.cycles, core.Accounted());
  for (Core& core : cores) result.cores.push_back(core.Finish(result.cycles));
  for (const auto& [block_and_core, text] : launch.printed) {
    result.printed += text;
    if (!text.empty() && text.back() != '\n') result.printed += '\n';
  }
}

}  // namespace

Device::Device(Chip chip, int32_t number)
    : chip_(std::move(chip)),
      global_memory_(Address(kGmBase) + kAddressesOfDevice * number, chip_.hbm_size),
      memory_system_(chip_) {}

Device::~Device() = default;

CoreMemory& Device::MemoryOfCore(CoreKind kind, int32_t index) {
  std::unique_ptr<CoreMemory>& memory = core_memories_[{kind, index}];
  if (!memory) memory = std::make_unique<CoreMemory>(chip_, kind);
  return *memory;
}

LaunchResult Device::Run(const LaunchRequest& request, const Probes& probes) {
  memory_system_.StartLaunch();
  skipped_values_.StartLaunch();
  Launch launch{chip_,          request, global_memory_,
                memory_system_, probes,  request.computes_values ? nullptr : &skipped_values_};
  std::optional<BlockScheduler> scheduler;
  std::vector<CorePlace> places;
  try {
    scheduler.emplace(
        launch, [this](CoreKind kind, int32_t index) -> CoreMemory& { return MemoryOfCore(kind, index); });
    Simulate(launch, scheduler->cores(), places);
  } catch (KernelFault& fault) {
    launch.result.findings.push_back(std::move(fault.finding()));
  } catch (const LaunchInterrupted&) {
    launch.result.interrupted = true;
  }
  launch.values.SettleAll();  // After a fault, memory holds what had ended by then.
  if (scheduler) Collect(launch, scheduler->cores());
  for (Probe* probe : probes.all) probe->OnLaunchEnd(launch.result.findings);
  return std::move(launch.result);
}

}  // namespace pemsim
