// Each analysis, as a sheet.
#pragma once

#include "profiler/analysis/advice.h"
#include "profiler/metrics/metrics.h"
#include "profiler/sections/sheet.h"

namespace pemsim {

Sheet KernelSheet(const Report& report);
Sheet RangeSheet(const Report& report);

// One row for each metric that applies to the launch.
Sheet MetricSheet(const LaunchFacts& facts, const std::vector<Metric>& metrics);
Sheet SummarySheet(const LaunchFacts& facts);
Sheet AdviceSheet(const LaunchFacts& facts);

Sheet PipeSheet(const LaunchFacts& facts);
Sheet WaitSheet(const LaunchFacts& facts);
Sheet CoreSheet(const LaunchFacts& facts);
Sheet CriticalPipeSheet(const LaunchFacts& facts);

Sheet PathSheet(const LaunchFacts& facts);
Sheet RooflineSheet(const LaunchFacts& facts);
Sheet SpaceSheet(const LaunchFacts& facts);
Sheet BufferSheet(const LaunchFacts& facts);

Sheet HotLineSheet(const LaunchFacts& facts);
Sheet CriticalLineSheet(const LaunchFacts& facts);
Sheet TransferSheet(const LaunchFacts& facts);
Sheet VectorSheet(const LaunchFacts& facts);
Sheet ScalarCacheSheet(const LaunchFacts& facts);
Sheet RegionSheet(const LaunchFacts& facts);
Sheet TopDownSheet(const LaunchFacts& facts);
Sheet BottomUpSheet(const LaunchFacts& facts);

// A column for a metric's values.
Column ColumnOf(const Metric& metric);
// "argument 2", or else the address.
std::string AllocationName(const AllocationUse& allocation);

}  // namespace pemsim
