#include "cores/liveness/code_map.h"

#include <algorithm>

namespace pemsim {
namespace {

const DecodedFunction& FunctionOf(const Launch& launch, Address pc) {
  const CoreKind kind = pc.value() < kCubeCodeBase ? CoreKind::kVector : CoreKind::kCube;
  return *launch.request.module->program(kind).FunctionAt(pc);
}

bool IsBranch(const ScalarOp& op) {
  return op.opcode != ScalarOpcode::kPipeInstruction &&
         AllScalarInstructions()[Index(op.opcode)].kind == ScalarKind::kBranch;
}

// The branch that would leave the loop which `closer` closes: it has the line of the loop's own condition,
// and `closer` may have that of anything inside. Ways out to a trap lead further away, since traps are laid
// last.
Site ExitTestOf(const Launch& launch, const std::vector<Site>& ran, Site closer) {
  const ScalarOp& closing = OpAt(launch, closer);
  const auto last = static_cast<int64_t>(Index(closer));
  const bool is_jump = closing.opcode == ScalarOpcode::kBeq && closing.rs1 == closing.rs2;
  if (!is_jump) return closer;
  Site test = closer;
  int64_t nearest = INT64_MAX;
  for (const Site site : ran) {
    const ScalarOp& op = OpAt(launch, site);
    const auto place = static_cast<int64_t>(Index(site));
    const int64_t target = place + op.immediate;
    const bool is_inside = place >= last + closing.immediate && place < last;
    if (!is_inside || !IsBranch(op) || target <= last || target >= nearest) continue;
    if (std::ranges::binary_search(ran, static_cast<Site>(target))) continue;
    nearest = target;
    test = site;
  }
  return test;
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
      if (!IsBranch(op) || site < place || Index(site) + op.immediate > Index(place) ||
          -op.immediate <= widest)
        continue;
      widest = -op.immediate;
      loop = ExitTestOf(*launch_, ran, site);
    }
  }
  return loop;
}

}  // namespace pemsim
