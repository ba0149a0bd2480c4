// The metrics of a run's plug-ins, known before it starts.
#pragma once

#include <vector>

#include "profiler/collect/profile.h"
#include "runtime/run_folder.h"

namespace pemsim {

// Throws UserError for a plug-in that cannot be used. Call it before any thread has been started.
std::vector<CustomMetric> DeclaredMetrics(const RunSettings& settings);

}  // namespace pemsim
