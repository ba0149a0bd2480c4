// The rules behind Advise(), and what they share.
//
// A rule estimates how much of the critical path its fault explains. The estimate is then limited by what
// would bound the launch next, so that a fault that something else hides gives no advice.
#pragma once

#include <cmath>
#include <functional>
#include <optional>

#include "profiler/analysis/advice.h"

namespace pemsim::advice {

using Facts = const LaunchFacts&;

// A site, and how much could be gained there.
struct Suspect {
  const SiteCounters* row;
  double gain;

  const Counters& counters() const { return row->counters; }
};

// The sites for which `gain` is positive, the largest first.
std::vector<Suspect> Suspects(Facts facts,
                              const std::function<double(const SiteCounters&, const CodeSite&)>& gain);
double TotalGain(const std::vector<Suspect>& suspects);
// The first suspect, and a few others that matter and lie on other lines.
std::vector<Location> Places(Facts facts, const std::vector<Suspect>& suspects, const std::string& note);

double Critical(const Counters& counters);
// How often one core executes it in one block.
double PerBlock(Facts facts, const SiteCounters& row);
// The active time of a pipe, on the core where it is longest.
double Longest(Facts facts, Pipe pipe);
// The least time that HBM and L2 allow, were `saved` bytes not read from HBM.
double BandwidthFloor(Facts facts, double saved = 0);
// How much shorter the launch could be before bandwidth, or a pipe other than those that change, bounds it.
double Room(Facts facts, std::initializer_list<Pipe> changing, double saved = 0);
// `estimate`, but no more than `room`.
Cycles Gain(double estimate, double room = HUGE_VAL);

// The function that the user's line calls, or an empty name for the user's own code.
std::string_view Callee(const CodeSite& site);
// Whether transfers are so small that their number matters more than their size.
bool IsSmallTransfer(Facts facts, const SiteCounters& row);
// The scalar sites on the critical path that run once or twice for each small transfer, or those that do not.
std::vector<Suspect> ScalarLoops(Facts facts, bool per_small_transfer);
// The start of the kernel's own function.
Site KernelEntry(Facts facts);

std::string Whole(double value);
std::string Share(double part, double whole);

std::optional<Advice> NoOverlap(Facts facts);
std::optional<Advice> ShortTransfers(Facts facts);
std::optional<Advice> MisalignedTransfers(Facts facts);
std::optional<Advice> L2Thrashing(Facts facts);
std::optional<Advice> BankConflicts(Facts facts);
std::optional<Advice> IdleLanes(Facts facts);
std::optional<Advice> NeedlessBarriers(Facts facts);
std::optional<Advice> ScalarBound(Facts facts);
std::optional<Advice> IdleCores(Facts facts);
std::optional<Advice> ShortBlocks(Facts facts);

}  // namespace pemsim::advice
