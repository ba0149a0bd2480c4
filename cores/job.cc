#include "cores/job.h"

#include "cores/core_state.h"

namespace pemsim {

void ComputeValues(CoreState& core, const Job& job) {
  Machine machine{.registers = &core.vector_registers,
                  .sparse_indices = &core.sparse_indices,
                  .ub_size = core.memory.buffers.size(Space::kUb)};
  for (const Access& access : job.footprint)
    machine.memory[Index(access.space)] = core.memory.buffers.data(access.space);
  if (job.allocation != nullptr) {
    machine.memory[Index(Space::kGm)] = job.allocation->pages.data();
    machine.gm_origin = job.allocation->base;
  }
  try {
    job.instruction.info->semantics.execute(job.instruction, machine);
  } catch (KernelFault& fault) {
    fault.finding().mentions.push_back({job.site});
    throw;
  }
}

}  // namespace pemsim
