#include "memory/memory_system.h"

#include <algorithm>

namespace pemsim {
namespace {

CacheTags EmptyTags(const Chip& chip) { return {chip.l2_sets, chip.l2_ways, chip.l2_line}; }
Channel IdleChannel(const Chip& chip, double gbps) { return Channel(Rate(chip.BytesPerCycle(gbps))); }

}  // namespace

MemorySystem::MemorySystem(const Chip& chip)
    : chip_(chip),
      l2_(EmptyTags(chip)),
      l2_channel_(IdleChannel(chip, chip.l2_gbps)),
      hbm_channel_(IdleChannel(chip, chip.hbm_gbps)) {}

void MemorySystem::StartLaunch() {
  launch_start_ = latest_fill_;
  l2_channel_ = IdleChannel(chip_, chip_.l2_gbps);
  hbm_channel_ = IdleChannel(chip_, chip_.hbm_gbps);
}

void MemorySystem::EmptyL2() { l2_ = EmptyTags(chip_); }

Response MemorySystem::Serve(Cycles now, const Request& request) {
  const bool writes = request.direction == Direction::kWrite;
  const Cycles past_l2 = std::max(request.sent, l2_channel_.Serve(now, request.size));
  Cycles past_hbm;
  Cycles hbm_latency;
  bool hit = false;
  if (!chip_.l2_enabled || (request.bypasses_l2 && l2_.Find(request.address) == nullptr)) {
    past_hbm = hbm_channel_.Serve(now, request.size);
    hbm_latency = writes ? chip_.hbm_write_latency : chip_.hbm_read_latency;
  } else {
    const CacheTags::Lookup lookup = l2_.Touch(request.address);
    hit = lookup.hit;
    if (lookup.victim.dirty) past_hbm = hbm_channel_.Serve(now, chip_.l2_line);
    if (writes) {
      // A write needs no fill: the line keeps track of which bytes it has.
      lookup.line.dirty = 1;
      if (!hit) lookup.line.payload = 0;
    } else if (hit) {
      past_hbm = Cycles(lookup.line.payload) - launch_start_;
    } else {
      past_hbm = hbm_channel_.Serve(now, chip_.l2_line);
      hbm_latency = chip_.hbm_read_latency;
      const Cycles filled = launch_start_ + std::max(past_l2, past_hbm) + hbm_latency;
      lookup.line.payload = filled.count();
      latest_fill_ = std::max(latest_fill_, filled);
    }
  }
  const Cycles served = std::max(past_l2, past_hbm);
  return {served + hbm_latency + Latency(request.direction), served - request.sent,
          past_hbm > past_l2 ? Wait::kHbm : Wait::kL2, hit};
}

}  // namespace pemsim
