// Advice on pipes that take turns, and on the barriers that make them.
#include <fmt/core.h>

#include <algorithm>

#include "profiler/analysis/advice_rules.h"
#include "support/text.h"

namespace pemsim::advice {
namespace {

using enum Pipe;
constexpr std::array kQueuedPipes = {kVector, kCube, kMte1, kMte2, kMte3, kFixpipe};

bool IsCopy(Pipe pipe) { return pipe != kScalar && pipe != kVector && pipe != kCube; }

std::vector<Suspect> CriticalOn(Facts facts, const std::function<bool(Pipe)>& wanted) {
  return Suspects(facts, [&](const SiteCounters& row, const CodeSite& site) {
    const bool is_work = site.name != "BAR" && site.name.find("_FLAG") == std::string::npos;
    return is_work && wanted(site.pipe) ? Critical(row.counters) : 0;
  });
}

// The buffers without a twin that copies on the critical path use again and again.
std::vector<const PlannedBuffer*> SingleBuffers(Facts facts, const std::vector<Suspect>& copies) {
  constexpr double kNegligible = 0.02;
  const Profile& profile = facts.launch.profile;
  std::vector<const PlannedBuffer*> singles;
  for (const Suspect& copy : copies) {
    if (copy.gain < kNegligible * Real(facts.launch.cycles) || PerBlock(facts, *copy.row) < 2) continue;
    for (const OperandUse& use : profile.operands) {
      for (const PlannedBuffer& buffer : profile.buffers) {
        if (use.site == copy.row->site && buffer.space == use.space && buffer.count == 1 &&
            use.begin >= buffer.address && use.end <= buffer.End() &&
            std::ranges::count(singles, &buffer) == 0) {
          singles.push_back(&buffer);
        }
      }
    }
  }
  return singles;
}

void RemedyWithBuffers(Facts facts, const std::vector<const PlannedBuffer*>& singles, Advice& advice) {
  const Space space = singles.front()->space;
  Bytes more;
  std::vector<Location> places;
  for (const PlannedBuffer* buffer : singles) {
    if (buffer->space == space) more += buffer->size;
    places.push_back({buffer->site, places.empty() ? "" : "this one is single too"});
  }
  const Bytes free = facts.peaks.capacity[Index(space)] - facts.reached[Index(space)];
  advice.remedy = fmt::format(
      "Reserve 2 buffers here rather than 1, so that a copy can use one while the other is worked on. {}",
      more <= free ? fmt::format("{} has room.", Name(space))
                   : fmt::format("That takes {} bytes of {} and {} are free, so halve the tile.",
                                 Grouped(more.count()), Name(space), Grouped(free.count())));
  advice.places.insert(advice.places.begin(), places.begin(), places.end());
}

// Where the scalar unit is held for a good part of the launch, so that it issues nothing ahead.
std::vector<Suspect> Holds(Facts facts) {
  constexpr double kGoodPart = 0.15;
  std::vector<Suspect> holds = Suspects(facts, [&](const SiteCounters& row, const CodeSite& site) {
    const Cycles held = row.counters.time[Wait::kBarrier] + row.counters.time[Wait::kFlag];
    const bool loops = site.pipe == kScalar && PerBlock(facts, row) >= 2;
    return loops ? Real(held) / Real(facts.cores[Index(CoreOf(site))]) : 0;
  });
  if (TotalGain(holds) < kGoodPart * Real(facts.launch.cycles)) holds.clear();
  return holds;
}

// Returns false if another rule says it better.
bool Remedy(Facts facts, const std::vector<Suspect>& copies, Advice& advice) {
  const std::vector<Suspect> holds = Holds(facts);
  const CodeSite* hold = holds.empty() ? nullptr : &facts.report.At(holds.front().row->site);
  const double whole = Real(facts.launch.cycles);
  if (facts.cores[0] > 0 && facts.cores[1] > 0 && hold != nullptr && hold->name.starts_with("WAIT_") &&
      hold->name != "WAIT_FLAG" &&
      Real(facts.critical[Index(kVector)] + facts.critical[Index(kMte3)]) > whole / 10) {
    advice.remedy =
        "The cube and vector cores wait for each other here. Let the cube start its next tile before the "
        "vector "
        "cores have finished the last, with a second buffer between them.";
  } else if (const auto singles = SingleBuffers(facts, copies); !singles.empty()) {
    RemedyWithBuffers(facts, singles, advice);
    if (hold != nullptr)
      advice.places.push_back(
          {holds.front().row->site, "the scalar unit waits here, and issues nothing ahead"});
    return true;
  } else if (hold == nullptr) {
    advice.remedy =
        "Alternate between two buffers, and start the next tile's copy before waiting for this tile's "
        "results.";
    return true;
  } else if (hold->name != "BAR") {
    advice.remedy =
        "The scalar unit waits here and issues nothing ahead. Start the next tile's copy before this line.";
  } else if (holds.front().counters()[Counter::kNeedlessBarriers] == 0) {
    advice.remedy =
        "This barrier drains every pipe. Order just the pipes that share data, with a TQue or with SetFlag "
        "and "
        "WaitFlag, and alternate between two buffers.";
  } else {
    return false;
  }
  advice.places.insert(advice.places.begin(), {holds.front().row->site});
  return true;
}

// What a pipe of copies would save if two of them could wait for memory at once.
double ExposedLatency(Facts facts, Pipe pipe) {
  double streaming = 0;
  for (const Traffic& moved : facts.launch.profile.traffic) {
    const CodeSite& site = facts.report.At(moved.site);
    if (site.pipe != pipe) continue;
    streaming += Real(moved.bytes) / facts.peaks.path_rates[Index(moved.path)] /
                 Real(facts.cores[Index(CoreOf(site))]);
  }
  const double active = Longest(facts, pipe);
  return std::clamp(active - streaming, 0.0, active / 2);
}

// What the other pipes add to the longest one, less the first and last tiles, which have nothing to hide
// behind.
double OverlapGain(Facts facts, Pipe longest, double tiles, bool single_buffered) {
  double exposed = 0;
  double others = 0;
  for (const Pipe pipe : kQueuedPipes) {
    if (pipe == longest) continue;
    exposed += Real(facts.critical[Index(pipe)]);
    others += Longest(facts, pipe);
  }
  const double latency = single_buffered ? ExposedLatency(facts, longest) : 0;
  return std::min({exposed + latency, Room(facts, {}) + latency, Room(facts, {longest})}) - others / tiles;
}

// A block with one large tile can cut it up.
std::optional<Advice> SingleTile(Facts facts, Advice advice) {
  const double copying = Real(facts.critical[Index(kMte2)] + facts.critical[Index(kMte3)]);
  const double computing = Real(facts.critical[Index(kVector)] + facts.critical[Index(kCube)]);
  const double latency = Real(facts.peaks.miss_latency);
  const double blocks = Real(std::ranges::max(facts.launch.cores, {}, &CoreCounters::blocks).blocks);
  advice.gain = Gain(std::min(copying - 2 * latency * blocks, computing) * 3 / 4, Room(facts, {}));
  advice.remedy =
      "Each block copies all its data in one go. Cut it into four or more tiles, with two buffers.";
  return advice;
}

}  // namespace

std::optional<Advice> NoOverlap(Facts facts) {
  const Pipe longest = std::ranges::max(kQueuedPipes, {}, [&](Pipe pipe) { return Longest(facts, pipe); });
  const std::vector<Suspect> copies = CriticalOn(facts, IsCopy);
  const std::vector<Suspect> exposed =
      CriticalOn(facts, [&](Pipe pipe) { return pipe != longest && pipe != kScalar; });
  if (copies.empty() || exposed.empty()) return std::nullopt;
  const double whole = Real(facts.launch.cycles);
  const Pipe other = facts.report.At(exposed.front().row->site).pipe;
  Advice advice{.problem = fmt::format(
                    "{} and {} take turns: they are {} and {} of the critical path, and no pipe "
                    "is active for more than {} of the time.",
                    Name(longest), Name(other), Share(Real(facts.critical[Index(longest)]), whole),
                    Share(Real(facts.critical[Index(other)]), whole), Share(Longest(facts, longest), whole)),
                .places = {{copies.front().row->site, "this copy is not hidden"}}};
  const double tiles = std::min(PerBlock(facts, *copies.front().row), PerBlock(facts, *exposed.front().row));
  if (PerBlock(facts, *copies.front().row) < 2) return SingleTile(facts, std::move(advice));
  const bool single_buffered =
      IsCopy(longest) &&
      !SingleBuffers(facts, CriticalOn(facts, [&](Pipe pipe) { return pipe == longest; })).empty();
  advice.gain = Gain(OverlapGain(facts, longest, std::max(tiles, 1.0), single_buffered));
  if (!Remedy(facts, copies, advice)) return std::nullopt;
  return advice;
}

std::optional<Advice> NeedlessBarriers(Facts facts) {
  const std::vector<Suspect> suspects = Suspects(facts, [&](const SiteCounters& row, const CodeSite& site) {
    // One inside a library function is not the user's to delete.
    const bool written = site.user_frame <= 0 || Lowercase(Callee(site)).find("barrier") != std::string::npos;
    if (row.counters[Counter::kNeedlessBarriers] == 0 || !written) return 0.0;
    const double cores = Real(facts.cores[Index(CoreOf(site))]);
    const double waited = Real(row.counters.time[Wait::kBarrier]) / cores;
    // The last barrier of a block only waits for what the block's end would.
    if (site.pipe == kScalar) return waited * std::max(1 - 1 / PerBlock(facts, row), 0.0);
    const size_t pipe = Index(site.pipe);
    const double latency = Real(facts.peaks.barrier_latency);
    const double stalls = std::min(Real(row.counters.count) / cores, waited / std::max(latency, 1.0));
    const double exposure = Ratio(Real(facts.critical[pipe]), Longest(facts, site.pipe)).value_or(0);
    return stalls * (latency + Real(facts.peaks.drain[pipe])) * std::min(exposure, 1.0);
  });
  if (suspects.empty()) return std::nullopt;
  const Pipe pipe = facts.report.At(suspects.front().row->site).pipe;
  // Without barriers of all pipes, copies overlap each other too, which hides their latency.
  const double room =
      pipe == kScalar ? std::max(Room(facts, {}), Room(facts, {kMte2, kMte3}) / 2) : Room(facts, {pipe});
  const Counters& first = suspects.front().counters();
  return Advice{.gain = Gain(TotalGain(suspects), room),
                .problem = fmt::format("This barrier drained {} {} times, and each time {}.",
                                       pipe == kScalar ? "all pipes" : Name(pipe), Grouped(first.count),
                                       pipe == kScalar ? "flags already ordered all the accesses around it"
                                                       : "nothing after it depended on what came before"),
                .remedy = "Delete it, unless other inputs take a path that needs it.",
                .places = Places(facts, suspects, "this one can go with it")};
}

}  // namespace pemsim::advice
