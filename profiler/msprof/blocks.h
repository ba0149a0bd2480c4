// visualize_data.bin, which MindStudio Insight opens: a sequence of typed blocks.
#pragma once

#include "profiler/msprof/sub_cores.h"

namespace pemsim::msprof {

enum class Block : uint8_t {
  kSource = 1,
  kTrace = 2,
  kLines = 3,
  kInstructions = 4,
  kBasicInfo = 5,
  kLoadChart = 6,
  kLoadTable = 7,
  kMemoryChart = 8,
  kMemoryTables = 9,
  kOccupancy = 12,
  kRoofline = 13,
  kCacheHeatmap = 14,
};

// `path` is for a source. Insight refuses a file with an empty block, so that gives nothing.
std::string Framed(Block type, std::string_view payload, std::string_view path = "");

// Basic information, load, memory, occupancy and the roofline. A file must start with these.
std::string DetailBlocks(const LaunchFacts& facts, const SubCores& cores);
// The sources, their lines and instructions, and the cache heatmap, which points into those.
std::string SourceBlocks(const LaunchFacts& facts, const SubCores& cores);

// Each piece of advice in a sentence or two, with its line.
std::vector<std::string> AdviceTexts(const LaunchFacts& facts);
// Such as "memory bound"; empty for a launch that computed nothing.
std::string RooflineVerdict(const LaunchFacts& facts);

}  // namespace pemsim::msprof
