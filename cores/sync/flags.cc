#include "cores/sync/flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/operand_checks.h"

namespace pemsim {

std::string Flag::Text() const { return fmt::format("{}->{} id {}", Name(from), Name(to), id); }

void CheckFlag(const Architecture& architecture, const Instruction& instruction) {
  const std::optional<Pipe> from = instruction.From();
  const std::optional<Pipe> to = instruction.To();
  if (!from || !to || from == to) {
    throw KernelFault(
        FindingKind::kHang,
        fmt::format(
            "{} needs two different pipes, or the chip waits for ever; within one pipe, use PipeBarrier",
            instruction.info->name));
  }
  if (!architecture.HasFlags(*from, *to)) {
    throw KernelFault(
        FindingKind::kHang,
        fmt::format("{}: no core of this chip has flags from {} to {}, so it would wait for ever",
                    instruction.info->name, Name(*from), Name(*to)));
  }
  AtMost(instruction, "the event id", instruction.operands[0], kEventIds - 1);
}

Flags::State& Flags::StateOf(Flag flag) {
  uint16_t& place = places_[(Index(flag.from) * kPipeCount + Index(flag.to)) * kEventIds + flag.id];
  if (place == 0) {
    states_.push_back({flag});
    place = states_.size();
  }
  return states_[place - 1];
}

void Flags::Raise(Flag flag, const Raised& raised) {
  // More than the deepest issue queue could ever be waiting for.
  constexpr size_t kMaxUnconsumed = 4096;
  std::vector<Raised>& sets = StateOf(flag).raised;
  if (sets.size() == kMaxUnconsumed) {
    throw KernelFault(
        FindingKind::kUnconsumedFlag,
        fmt::format("flag {} has been set {} times with no wait for it", flag.Text(), sets.size()),
        {{raised.site}});
  }
  sets.push_back(raised);
}

std::optional<ReadyTime> Flags::Lower(Flag flag) {
  std::vector<Raised>& sets = StateOf(flag).raised;
  if (sets.empty()) return std::nullopt;
  const ReadyTime release = sets.front().release;
  sets.erase(sets.begin());
  return release;
}

}  // namespace pemsim
