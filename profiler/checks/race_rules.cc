#include "profiler/checks/race_rules.h"

#include <fmt/core.h>

namespace pemsim {
namespace {

// Ascend C asks for a barrier between two Mmads that add to a result smaller than this.
constexpr Bytes kSmallResult(10 * kResultFractalBytes);

}  // namespace

std::string_view ShortName(Pipe pipe) {
  return std::array{"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"}[Index(pipe)];
}

std::optional<Severity> SeverityOf(const CheckedCore& core, const LoggedAccess& earlier,
                                   const LoggedAccess& later) {
  if (earlier.atomic && later.atomic) return std::nullopt;
  if (earlier.pipe == Pipe::kScalar)
    return core.launch.auto_sync && earlier.access.space == Space::kUb ? Severity::kWarning
                                                                       : Severity::kError;
  if (earlier.pipe != later.pipe) return Severity::kError;
  if (later.pipe == Pipe::kVector && core.launch.auto_sync && !earlier.is_intrinsic && !later.is_intrinsic)
    return std::nullopt;
  if (later.pipe == Pipe::kCube && (earlier.access.length >= kSmallResult || earlier.has_unit_flag))
    return std::nullopt;
  return later.pipe == Pipe::kVector && !later.access.writes() ? Severity::kError : Severity::kWarning;
}

std::string FixFor(const LoggedAccess& earlier, const LoggedAccess& later) {
  if (later.pipe == Pipe::kVector && earlier.pipe == later.pipe &&
      (earlier.is_intrinsic || later.is_intrinsic))
    return "Automatic synchronisation does not follow pointers: put pipe_barrier(PIPE_V) between them";
  if (earlier.pipe == later.pipe)
    return fmt::format("Put PipeBarrier<PIPE_{}>() between them", ShortName(later.pipe));
  const std::string flags = fmt::format("SetFlag<HardEvent::{0}_{1}> and WaitFlag<HardEvent::{0}_{1}>",
                                        ShortName(earlier.pipe), ShortName(later.pipe));
  const bool cached = earlier.pipe == Pipe::kScalar && earlier.access.space == Space::kGm;
  return fmt::format("Put {}{} between them", cached ? "DataCacheCleanAndInvalid, " : "", flags);
}

}  // namespace pemsim
