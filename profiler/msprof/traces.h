// The vendor's trace.json, in its two layouts.
#pragma once

#include "profiler/msprof/sub_cores.h"

namespace pemsim::msprof {

// What --aic-metrics puts in a trace.
struct TraceContents {
  bool flags = true;        // ResourceConflictRatio
  bool throughput = false;  // PMSampling
  bool overhead = false;    // Overhead
};

std::string AllCoresTrace(const LaunchFacts& facts, const SubCores& cores, const TraceContents& contents);
std::string OneCoreTrace(const LaunchFacts& facts, const SubCore& core, const TraceContents& contents);

}  // namespace pemsim::msprof
