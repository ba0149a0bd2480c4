// Takes each flag pair and each barrier in turn out of correct kernels. The checker must report just the
// mutants in which a slow reference, with no clocks and no bounded logs, finds an unordered pair.
#include <algorithm>
#include <bitset>
#include <deque>
#include <set>

#include "profiler/checks/checker.h"
#include "tests/support/rig.h"

namespace pemsim {
namespace {

using FlagName = std::tuple<Pipe, Pipe, uint8_t>;

FlagName FlagOf(const IssueEvent& event) {
  return event.sync.kind == Sync::Kind::kSetFlag ? FlagName(event.pipe, event.sync.other, event.sync.id)
                                                 : FlagName(event.sync.other, event.pipe, event.sync.id);
}

// For one core whose waits all follow their sets. It keeps every access, and each one's predecessors.
class Reference {
 public:
  bool found_race() const { return found_race_; }

  void OnIssue(const IssueEvent& event) {
    Accesses& ended = ended_[Index(event.pipe)];
    ended |= ended_[Index(Pipe::kScalar)];
    if (event.sync.kind == Sync::Kind::kSetFlag) sets_[FlagOf(event)].push_back(ended | Of(event.pipe));
    if (event.sync.kind == Sync::Kind::kWaitFlag) {
      std::deque<Accesses>& sets = sets_[FlagOf(event)];
      REQUIRE(!sets.empty());
      ended |= sets.front();
      sets.pop_front();
    }
    if (event.sync.kind == Sync::Kind::kBarrier) {
      for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
        if (event.pipe == Pipe::kScalar || pipe == Index(event.pipe)) ended |= issued_[pipe];
      }
    }
    const size_t earlier = touches_.size();
    for (const Access& access : event.footprint) Touch(event.pipe, access, earlier);
  }

  // A load is over before anything later is issued, and a store is not.
  void OnScalar(const Access& access) {
    Touch(Pipe::kScalar, access, touches_.size());
    if (!access.writes()) ended_[Index(Pipe::kScalar)].set(touches_.size() - 1);
  }

 private:
  using Accesses = std::bitset<1024>;

  struct Touched {
    Pipe pipe;
    Access access;
  };

  const Accesses& Of(Pipe pipe) const { return issued_[Index(pipe)]; }

  static bool ShareBytes(const Access& a, const Access& b) {
    bool share = false;
    a.ForEachRun([&](Address begin, Address end) {
      b.ForEachRun([&](Address first, Address last) { share = share || (begin < last && first < end); });
    });
    return share;
  }

  // The scalar unit and the cube keep their own accesses in order, the latter for large results.
  void Touch(Pipe pipe, const Access& access, size_t earlier) {
    for (size_t i = 0; i < earlier && !found_race_; ++i) {
      const Touched& other = touches_[i];
      if (ended_[Index(pipe)][i] || (other.pipe == pipe && (pipe == Pipe::kScalar || pipe == Pipe::kCube)))
        continue;
      found_race_ = access.MayConflict(other.access) && ShareBytes(access, other.access);
    }
    issued_[Index(pipe)].set(touches_.size());
    touches_.push_back({pipe, access});
  }

  std::vector<Touched> touches_;
  std::array<Accesses, kPipeCount> issued_;
  std::array<Accesses, kPipeCount> ended_;  // Before the next instruction of each pipe starts.
  std::map<FlagName, std::deque<Accesses>> sets_;
  bool found_race_ = false;
};

// Shows the checker and the reference a launch without one site: a barrier, or a set and the waits it pairs
// with.
class Mutant : public Probe {
 public:
  explicit Mutant(Site removed) : removed_(removed) { checker_.KeepFindings(); }

  const std::set<Site>& removable() const { return removable_; }
  bool is_racy() const { return reference_.found_race(); }
  bool is_reported() const {
    return std::ranges::any_of(checker_.findings(), [&](const Finding& finding) {
      const bool is_of_cube = finding.message.starts_with("MMAD on CUBE writes") &&
                              finding.message.find("which MMAD") != std::string::npos;
      return finding.kind == FindingKind::kRace && !is_of_cube;
    });
  }

  Interests interests() const override { return checker_.interests(); }
  void OnLaunchStart(const LaunchEvent& event) override { checker_.OnLaunchStart(event); }
  void OnNote(const NoteEvent& event) override { checker_.OnNote(event); }

  void OnScalar(const ScalarEvent& event) override {
    checker_.OnScalar(event);
    if (event.kind == ScalarEvent::Kind::kCached) reference_.OnScalar(event.access);
  }

  void OnIssue(const IssueEvent& event) override {
    bool dropped = event.site == removed_;
    if (event.sync.kind == Sync::Kind::kSetFlag) dropped_sets_[FlagOf(event)].push_back(dropped);
    if (event.sync.kind == Sync::Kind::kSetFlag || event.sync.kind == Sync::Kind::kBarrier)
      removable_.insert(event.site);
    if (event.sync.kind == Sync::Kind::kWaitFlag) {
      std::deque<bool>& sets = dropped_sets_[FlagOf(event)];
      dropped = sets.at(0);
      sets.pop_front();
    }
    if (dropped) return;
    checker_.OnIssue(event);
    reference_.OnIssue(event);
  }

 private:
  Site removed_;
  WrittenMemory memory_;
  Checker checker_{CheckLevel::kCore, memory_};
  Reference reference_;
  std::map<FlagName, std::deque<bool>> dropped_sets_;
  std::set<Site> removable_;
};

template <class... Arguments>
void Mutate(Rig& rig, const std::string& kernel, int least_racy, const Arguments&... arguments) {
  rig.builds_report = false;
  const auto run = [&](Mutant& mutant) {
    rig.probes = {};
    rig.probes.Add(mutant);
    rig.Run("pipelines/" + kernel, 1, arguments...);
  };
  Mutant whole(kNoSite);
  run(whole);
  REQUIRE(!whole.is_racy());
  REQUIRE(!whole.is_reported());
  int racy = 0;
  for (const Site site : whole.removable()) {
    Mutant mutant(site);
    run(mutant);
    CHECK_MESSAGE(mutant.is_reported() == mutant.is_racy(), kernel << " without site " << Index(site));
    racy += mutant.is_racy() ? 1 : 0;
  }
  MESSAGE(kernel << ": " << racy << " of " << whole.removable().size() << " mutants race");
  CHECK(racy >= least_racy);
}

TEST_CASE("every removal that leaves two conflicting accesses unordered is reported, and no other") {
  Rig rig;
  const Address a = rig.Allocate(65536);
  const Address b = rig.Allocate(65536);
  Mutate(rig, "queued", 5, a, b, uint8_t{1});
  Mutate(rig, "queued", 5, a, b, uint8_t{2});
  Mutate(rig, "by_hand", 6, a, b);
  Mutate(rig, "matmul<32u, 32u, 32u>", 6, a, a, b, std::array<uint32_t, 3>{64, 64, 128});
}

}  // namespace
}  // namespace pemsim
