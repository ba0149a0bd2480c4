#include "cores/block_scheduler.h"

#include <fmt/core.h>

#include <algorithm>

namespace pemsim {
namespace {

int64_t CoresInAiCore(const Chip& chip, CoreKind kind) { return chip.Cores(kind) / chip.ai_cores; }

int64_t GroupsInAiCore(const Chip& chip, KernelType type) {
  int64_t groups = INT64_MAX;
  for (const CoreKind kind : kCoreKinds) {
    if (CoresPerBlock(type, kind) > 0)
      groups = std::min(groups, CoresInAiCore(chip, kind) / CoresPerBlock(type, kind));
  }
  return groups;
}

}  // namespace

BlockScheduler::BlockScheduler(Launch& launch, const MemoryOfCore& memory_of) : launch_(launch) {
  const Chip& chip = launch.chip;
  const KernelType type = launch.request.kernel->type;
  const int64_t per_ai_core = GroupsInAiCore(chip, type);
  if (per_ai_core == 0) {
    throw KernelFault(
        FindingKind::kUnsupported,
        fmt::format("a {} kernel needs {} vector cores in an AI core, but ARCH.vec_core_num is {}",
                    Name(type), CoresPerBlock(type, CoreKind::kVector), chip.vectors_per_ai_core));
  }
  const int64_t groups = std::min(launch.request.blocks, per_ai_core * chip.ai_cores);
  for (int64_t i = 0; i < groups; ++i) {
    AddGroup(i / per_ai_core, i % per_ai_core, memory_of);
    Give(groups_.back(),
         chip.FromNanoseconds(chip.launch_latency_ns + chip.core_start_interval_ns * static_cast<double>(i)));
  }
  for (int64_t wave = 1; wave < chip.blocks_per_core; ++wave) {
    for (Group& group : groups_) Give(group, group.held.front().arrives);
  }
  for (Group& group : groups_) StartNext(group);
}

void BlockScheduler::AddGroup(int64_t ai_core, int64_t place, const MemoryOfCore& memory_of) {
  Group& group = groups_.emplace_back();
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector}) {
    const int64_t count = CoresPerBlock(launch_.request.kernel->type, kind);
    for (int64_t sub_block = 0; sub_block < count; ++sub_block) {
      const auto index =
          static_cast<int32_t>(ai_core * CoresInAiCore(launch_.chip, kind) + place * count + sub_block);
      group.cores.push_back(&cores_.emplace_back(launch_, static_cast<int32_t>(cores_.size()),
                                                 Core::Place{kind, index, std::ssize(groups_) - 1, sub_block},
                                                 memory_of(kind, index),
                                                 [this, &group] { OnCoreDone(group); }));
    }
  }
}

void BlockScheduler::Give(Group& group, Cycles arrives) {
  if (next_block_ < launch_.request.blocks) group.held.push_back({next_block_++, arrives});
}

void BlockScheduler::StartNext(Group& group) const {
  if (group.held.empty()) return;
  const Held& next = group.held.front();
  group.running = group.cores.size();
  for (Core* core : group.cores) core->StartBlock(next.block, std::max(next.arrives, launch_.events.now()));
}

// The group asks for another block in the place of the one that ended. If it holds one already, it runs
// that meanwhile.
void BlockScheduler::OnCoreDone(Group& group) {
  if (--group.running > 0) return;
  group.held.pop_front();
  Give(group, launch_.events.now() + launch_.chip.block_dispatch_latency);
  StartNext(group);
}

}  // namespace pemsim
