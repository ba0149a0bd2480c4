// Records what each pipe of each core did, and when.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "profiler/collect/path_tree.h"
#include "profiler/collect/profile.h"
#include "profiler/collect/spill_array.h"
#include "sim/probe.h"

namespace pemsim {

class TimelineRecorder : public Probe {
 public:
  // Later slices are dropped.
  static constexpr int32_t kMaxLogged = 32'000'000;

  Interests interests() const override { return {.blocks = true, .instructions = true, .waits = true}; }
  void OnLaunchStart(const LaunchEvent& event) override;
  void OnBlockStart(const BlockEvent& event) override;
  void OnBlockEnd(const BlockEvent& event) override;
  void OnInstruction(const InstructionEvent& event) override;
  void OnWait(const WaitEvent& event) override;

  // With at most `limit` slices.
  Timeline Take(const LaunchResult& result, const ScalarCode& code, std::span<const PathSegment> path,
                int64_t limit);

 private:
  struct Entry {
    Slice slice;
    Site after = kNoSite;  // For scalar work, which runs from here to the slice's site.
  };

  struct Track {
    Cycles covered;
    std::optional<Slice> wait;  // Held back, since the next event may lengthen it or name its set.
  };

  struct CoreTracks {
    CoreKind kind;
    std::array<Track, kPipeCount> pipes;
    Site scalar_site = kNoSite;
    std::optional<BlockEvent> block;
  };

  int32_t Log(const Entry& entry);
  void Flush(Track& track);
  void RunScalar(int32_t core, Cycles until, Site site);
  void EndBlock(int32_t core, Cycles time);

  SpillArray<Entry> log_;
  int32_t count_ = 0;
  std::vector<CoreTracks> cores_;
  std::map<InstructionId, int32_t> sets_;  // The latest, by their place in the log.
  Timeline timeline_;
};

}  // namespace pemsim
