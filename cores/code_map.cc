#include "cores/code_map.h"

namespace pemsim {
namespace {

const DecodedFunction& FunctionOf(const Launch& launch, Address pc) {
  const CoreKind kind = pc.value() < kCubeCodeBase ? CoreKind::kVector : CoreKind::kCube;
  return *launch.request.module->program(kind).FunctionAt(pc);
}

}  // namespace

const ScalarOp& OpAt(const Launch& launch, Site site) {
  const Address pc = launch.result.origins[Index(site)].pc;
  const DecodedFunction& code = FunctionOf(launch, pc);
  return code.ops[(pc - code.function->start).count() / kWordSize.count()];
}

const EncodedInstruction* PipeInstructionAt(const Launch& launch, Site site) {
  const ScalarOp& op = OpAt(launch, site);
  if (op.opcode != ScalarOpcode::kPipeInstruction) return nullptr;
  return &FunctionOf(launch, launch.result.origins[Index(site)].pc).pipe_instructions[op.immediate];
}

Coverage::Coverage(const Launch& launch) : launch_(&launch) {
  counts_.reserve(launch.result.sites.size());
  for (const Counters& counters : launch.result.sites) counts_.push_back(counters.count);
}

std::vector<Site> Coverage::Ran() const {
  std::vector<Site> ran;
  for (size_t i = 0; i < launch_->result.sites.size(); ++i) {
    if (launch_->result.sites[i].count > (i < counts_.size() ? counts_[i] : 0))
      ran.push_back(static_cast<Site>(i));
  }
  return ran;
}

// The sites of a routine follow its ops, so a branch's distance in ops is one in sites too.
Site Coverage::LoopAround(Site inside) const {
  const std::vector<Site> ran = Ran();
  Site loop = inside;
  for (Site place = inside; place != kNoSite; place = launch_->result.origins[Index(place)].caller) {
    int64_t widest = -1;
    for (const Site site : ran) {
      const ScalarOp& op = OpAt(*launch_, site);
      const bool branches = op.opcode != ScalarOpcode::kPipeInstruction &&
                            AllScalarInstructions()[Index(op.opcode)].kind == ScalarKind::kBranch;
      if (!branches || site < place || Index(site) + op.immediate > Index(place) || -op.immediate <= widest)
        continue;
      widest = -op.immediate;
      loop = site;
    }
  }
  return loop;
}

}  // namespace pemsim
