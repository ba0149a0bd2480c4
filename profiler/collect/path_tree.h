// All the paths that may yet turn out to be the critical one. Each step follows one earlier step, so together
// they form a tree. Folding drops the branches that lead nowhere and adds up the rest, which keeps the tree
// as small as the work that is in flight.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "profiler/collect/scalar_code.h"

namespace pemsim {

struct PathSegment {
  Cycles start;
  Cycles end;
  int32_t core = 0;
  Pipe pipe = Pipe::kScalar;
};

class PathTree {
 public:
  using Place = int32_t;  // Of a step, until the next fold.
  static constexpr Place kNowhere = -1;

  enum class Kind : uint8_t {
    kInstruction,  // That of `site`.
    kScalarCode,   // Between `from` and `site`.
    kGap,          // Between two blocks. Its time is charged to nothing.
    kSum,          // Of folded steps. Only the tree makes these.
  };

  // It lasts until the earliest start of the steps after it on a path, and so may take no time at all.
  struct Step {
    Cycles start;
    Place follows = kNowhere;
    Site site = kNoSite;
    Site from = kNoSite;
    int16_t core = 0;
    Pipe pipe = Pipe::kScalar;
    Kind kind = Kind::kInstruction;
  };

  // A step that later ones may follow. None of those will start before `earliest`.
  struct Tip {
    Place* place;
    Cycles earliest;
  };

  struct Path {
    std::vector<std::pair<Site, Cycles>> instructions;
    std::vector<std::pair<ScalarStretch, Cycles>> scalar_code;
    std::vector<PathSegment> segments;  // In order of time.
  };

  // `kinds` are those of the cores.
  explicit PathTree(std::vector<CoreKind> kinds);
  ~PathTree();

  Place Add(const Step& step) {
    steps_.push_back(step);
    return static_cast<Place>(steps_.size() - 1);
  }

  // For a step that is a tip. It can only follow one that was added before it.
  Step& At(Place place) { return steps_[place]; }

  // Updates the tips' places, and makes all others void. The path will have segments for the steps that are
  // folded `with_segments`.
  void Fold(std::span<const Tip> tips, bool with_segments);

  // The path that leads to `last`, and ends at `end`.
  Path Finish(Place last, Cycles end, bool with_segments) &&;

 private:
  class Folder;

  std::vector<Step> steps_;
  std::unique_ptr<Folder> folder_;
};

}  // namespace pemsim
