#include "cores/sync/unit_flags.h"

namespace pemsim {

UnitFlag UnitFlagOf(const Instruction& instruction) {
  if (instruction.info->pipe == Pipe::kCube)
    return static_cast<UnitFlag>(instruction.As<MmadOperands>().unit_flag);
  if (instruction.info->opcode == Opcode::kL0CToGm || instruction.info->opcode == Opcode::kL0CToL1)
    return static_cast<UnitFlag>(instruction.As<FixpipeOperands>().unit_flag);
  return UnitFlag::kOff;
}

template <class Visit>
void UnitFlags::ForEach(const Access& access, Visit visit) {
  const auto index_of = [](Address address) {
    return static_cast<size_t>(address.value() / kResultFractalBytes);
  };
  fractals_.resize(std::max(fractals_.size(), index_of(access.End()) + 1));
  for (int64_t outer = 0; outer < access.outer.count; ++outer) {
    for (int64_t inner = 0; inner < access.inner.count; ++inner) {
      const Address piece = access.base + access.outer.pitch * outer + access.inner.pitch * inner;
      for (size_t i = index_of(piece); i <= index_of(piece + (access.length - Bytes(1))); ++i)
        visit(fractals_[i]);
    }
  }
}

std::optional<ReadyTime> UnitFlags::Start(const Access& access, Cycles duration) {
  // The products of one sum ask the same again and again.
  const Question question{access.base, access.Span(), access.Total(), access.direction, duration};
  if (question == asked_) return answer_;
  asked_ = question;
  bool held = false;
  ReadyTime start;
  ForEach(access, [&](const Fractal& fractal) {
    held = held || fractal.readable == access.writes();
    if (fractal.end.producer == InstructionId::kNone) return;
    start = Later(start,
                  {std::max(fractal.start, fractal.end.time - duration) + Cycles(1), fractal.end.producer});
  });
  return answer_ = held ? std::nullopt : std::optional(start);
}

void UnitFlags::Hand(const Access& access, Cycles start, const ReadyTime& end) {
  asked_ = {};
  ForEach(access, [&](Fractal& fractal) { fractal = {access.writes(), start, end}; });
}

}  // namespace pemsim
