// -k, -s and -c, for a report that has been saved.
#pragma once

#include <set>

#include "profiler/collect/settings.h"
#include "profiler/report/report.h"

namespace pemsim {

// Keeps every finding, and the chosen launches, which it numbers afresh. Throws UserError if there are none.
void KeepChosen(Report& report, const LaunchChoice& choice);

// Why no launch was chosen. `kernels` are those that ran, in `launches` launches.
std::string NothingChosen(const LaunchChoice& choice, const std::set<std::string>& kernels, int64_t launches);

}  // namespace pemsim
