#include "cores/pipe_wiring.h"

#include <algorithm>

#include "cores/values/skipped_values.h"

namespace pemsim {

PipeUnit::Parts PipeWiring::Parts() {
  Launch& launch = core_.launch;
  return {launch.chip, launch.events, launch.jobs, core_, core_.flags, core_.unit_flags, core_.bus, *this};
}

Cycles PipeWiring::L1ReadTime() {
  return static_cast<PipeUnit*>(core_.units[Index(Pipe::kMte1)])->BusyTime();
}

bool PipeWiring::ActsAtEnd(const Job& job) const {
  if (job.footprint.empty()) return false;
  if (core_.launch.skipped == nullptr || core_.kind() != CoreKind::kCube) return true;
  // Only what it writes to global memory tells whether a cube core's values were computed.
  return job.allocation != nullptr && job.instruction.info->pipe != Pipe::kMte2;
}

void PipeWiring::TakeEffect(const Job& job) {
  if (job.footprint.empty() && job.instruction.info->opcode == Opcode::kVcompress) {
    core_.FlushValues();
    core_.vector_registers[VectorResult::kKept] = 0;
  }
  if (!ActsAtEnd(job)) return;
  if (!core_.launch.request.replays) Compute(job);
  if (job.allocation == nullptr || !job.footprint.In(Space::kGm)->writes()) return;
  for (Probe* probe : core_.probes.stores) probe->OnStore({job.id, core_.id, job.instruction.info->pipe});
}

void PipeWiring::Compute(const Job& job) {
  Launch& launch = core_.launch;
  if (launch.skipped != nullptr) {
    launch.skipped->Take(core_, job);
  } else if (launch.compares_writes && job.allocation != nullptr) {
    ComputeAndCompare(job);
  } else {
    launch.values.Add(core_, job);
  }
}

void PipeWiring::ComputeAndCompare(const Job& job) {
  constexpr Bytes kLargestCompared(int64_t{4} << 20);
  Launch& launch = core_.launch;
  const Access& access = *job.footprint.In(Space::kGm);
  if (!access.writes() || access.Span() > kLargestCompared) {
    launch.side_effects += access.writes() ? 1 : 0;
    return launch.values.Add(core_, job);
  }
  const std::span target(job.allocation->At(access.base), access.Span().count());
  launch.values.FlushAll();
  const std::vector before(target.begin(), target.end());
  launch.values.Add(core_, job);
  launch.values.FlushAll();
  if (!std::ranges::equal(before, target)) ++launch.side_effects;
}

}  // namespace pemsim
