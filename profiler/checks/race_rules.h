// How bad an unordered pair of accesses on one core is, and what would order them. docs/checks.md gives the
// reasons.
#pragma once

#include <optional>
#include <string>

#include "profiler/checks/access_log.h"
#include "profiler/checks/context.h"

namespace pemsim {

// As HardEvent and pipe_t spell it.
std::string_view ShortName(Pipe pipe);

// Empty if the chip keeps the two in order by itself.
std::optional<Severity> SeverityOf(const CheckedCore& core, const LoggedAccess& earlier,
                                   const LoggedAccess& later);

std::string FixFor(const LoggedAccess& earlier, const LoggedAccess& later);

}  // namespace pemsim
