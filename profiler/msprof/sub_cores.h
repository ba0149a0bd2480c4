// A launch in the vendor's terms: its sub-cores, and the names of their instructions and pipes.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "profiler/analysis/launch_facts.h"

namespace pemsim::msprof {

struct SubCore {
  int32_t id = 0;  // Its index in the launch's cores.
  CoreCounters counters;
  int64_t ai_core = 0;
  int64_t number = 0;  // Among those of its kind in that AI core.
  int64_t block = 0;   // The first that it ran.
  std::string part;    // Of that block: cube0, vector0 or vector1.

  std::vector<const CoreSite*> sites;
  Counters total;
  ByPath<Bytes> traffic{};

  bool IsCube() const { return counters.kind == CoreKind::kCube; }
  Cycles Duration() const { return counters.last_end - counters.first_start; }
  const TimeSplit& Time(Pipe pipe) const { return counters.pipes[Index(pipe)]; }
  // Such as core3.veccore1.
  std::string Name() const;
};

using SubCores = std::vector<SubCore>;

// In order of block and part. With `ai_cores`, only theirs. The launch must have been run with
// Detail::kCores.
SubCores SubCoresOf(const LaunchFacts& facts, const std::set<int64_t>& ai_cores = {});

// vector, cube or mix.
std::string_view OperatorType(const LaunchFacts& facts);
// How many vector cores run blocks of a mixed kernel, times its waves; empty for any other.
std::optional<int64_t> MixBlocks(const LaunchFacts& facts);

std::string_view PipeOf(const CodeSite& site);
// The operands of its first execution, without blanks.
std::string DetailOf(const CodeSite& site);
// The first operand, which for a flag is its id.
std::string FirstOperand(const CodeSite& site);
// "path:line" for each frame outside library code, innermost first.
std::vector<std::string> CodeOf(const CodeSite& site);
// At least eight digits.
std::string PcText(Address pc);

// The vendor's gigabyte is 2^30 bytes.
double Bandwidth(const Report& report, Bytes bytes, Cycles time);

}  // namespace pemsim::msprof
