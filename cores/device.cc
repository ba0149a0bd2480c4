#include "cores/device.h"

#include <fmt/core.h>

#include <algorithm>

#include "cores/block_scheduler.h"
#include "sim/text.h"

namespace pemsim {
namespace {

// Shared among the cores in use, since the host's time follows their sum.
constexpr Cycles kDefaultBudget(4'000'000'000);

[[noreturn]] void ThrowOutOfBudget(const Launch& launch, std::deque<Core>& cores) {
  const Core& core = *std::ranges::find_if(cores, &Core::running);
  throw KernelFault(
      FindingKind::kBudget,
      fmt::format("the launch is still running after {} cycles, {} ({})", Grouped(launch.budget.count()),
                  launch.request.max_cycles ? "the limit that --max-cycles set"
                                            : "the default limit; --max-cycles raises it",
                  core.Label()),
      {{core.site()}});
}

void ThrowIfDeadlocked(std::deque<Core>& cores) {
  const auto stuck = std::ranges::find_if(cores, &Core::running);
  if (stuck == cores.end()) return;
  std::vector<Mention> waiters;
  for (const Core& core : cores) {
    for (const Mention& waiter : core.Waiters()) {
      if (std::ranges::count(waiters, waiter.site, &Mention::site) == 0) waiters.push_back(waiter);
    }
  }
  const int64_t others = std::ranges::count_if(cores, &Core::running) - 1;
  throw KernelFault(FindingKind::kHang,
                    fmt::format("deadlock: no pipe can advance ({}{})", stuck->Label(),
                                others > 0 ? ", and " + Counted(others, "other core") : ""),
                    std::move(waiters));
}

void Simulate(Launch& launch, std::deque<Core>& cores) {
  launch.budget =
      std::min(launch.request.max_cycles.value_or(Cycles(kDefaultBudget.count() / std::ssize(cores))),
               Cycles(kNever.count() / 2));
  if (!launch.events.RunUntil(launch.budget) && std::ranges::any_of(cores, &Core::running))
    ThrowOutOfBudget(launch, cores);
  ThrowIfDeadlocked(cores);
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

Device::Device(Chip chip)
    : chip_(std::move(chip)), global_memory_(Address(kGmBase), chip_.hbm_size), memory_system_(chip_) {}

Device::~Device() = default;

CoreMemory& Device::MemoryOfCore(CoreKind kind, int32_t index) {
  std::unique_ptr<CoreMemory>& memory = core_memories_[{kind, index}];
  if (!memory) memory = std::make_unique<CoreMemory>(chip_, kind);
  return *memory;
}

LaunchResult Device::Run(const LaunchRequest& request, const Probes& probes) {
  memory_system_.StartLaunch();
  Launch launch{chip_, request, global_memory_, memory_system_, probes};
  std::optional<BlockScheduler> scheduler;
  try {
    scheduler.emplace(
        launch, [this](CoreKind kind, int32_t index) -> CoreMemory& { return MemoryOfCore(kind, index); });
    Simulate(launch, scheduler->cores());
  } catch (KernelFault& fault) {
    launch.result.findings.push_back(std::move(fault.finding()));
  }
  if (scheduler) Collect(launch, scheduler->cores());
  for (Probe* probe : probes.all) probe->OnLaunchEnd(launch.result.findings);
  return std::move(launch.result);
}

}  // namespace pemsim
