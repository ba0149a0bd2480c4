#include "profiler/collect/path_tree.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "profiler/collect/spill_array.h"

namespace pemsim {
namespace {

using Place = PathTree::Place;
using Step = PathTree::Step;
using Kind = PathTree::Kind;

// What a step's time is charged to.
struct Account {
  Site site;
  Site from;
  Kind kind;
  CoreKind core_kind;

  bool operator==(const Account&) const = default;
  friend size_t hash_value(const Account& account) {
    return (Index(account.site) << 32 | Index(account.from) << 1) + Index(account.kind);
  }
};

// Lists of segments that share one file, since every core may have a long one.
class SegmentLists {
 public:
  struct List {
    int64_t first = -1;
    int64_t last = -1;
  };

  void Prepend(const PathSegment& segment, List& list) {
    if (list.first >= 0) {
      PathSegment& next = links_.Edit(list.first).segment;
      if (next.start == segment.end && next.core == segment.core && next.pipe == segment.pipe) {
        next.start = segment.start;
        return;
      }
    }
    links_.Edit(count_) = {segment};
    Prepend({count_, count_}, list);
    ++count_;
  }

  void Prepend(const List& earlier, List& list) {
    if (earlier.first < 0) return;
    links_.Edit(earlier.last).next = list.first;
    list = {earlier.first, list.first < 0 ? earlier.last : list.last};
  }

  std::vector<PathSegment> Read(const List& list) {
    std::vector<PathSegment> segments;
    for (int64_t index = list.first; index >= 0;) {
      const Link link = links_.Get(index);
      if (links_.lossy()) return {};
      segments.push_back(link.segment);
      index = link.next;
    }
    return segments;
  }

 private:
  struct Link {
    PathSegment segment;
    int64_t next = -1;
  };

  SpillArray<Link> links_;
  int64_t count_ = 0;
};

struct Sum {
  boost::unordered_flat_map<Account, Cycles> times;
  SegmentLists::List segments;
};

// How a step is reached, going back from the tips.
struct Reach {
  Cycles earliest_end = kNever;
  Cycles latest_end;
  int32_t followers = 0;
  Place place = PathTree::kNowhere;  // First that of the sum that follows it, and in the end its own new one.

  void Add(Cycles earliest, Cycles latest) {
    earliest_end = std::min(earliest_end, earliest);
    latest_end = std::max(latest_end, latest);
    ++followers;
  }
};

}  // namespace

class PathTree::Folder {
 public:
  Folder(std::vector<Step>& steps, std::vector<CoreKind> kinds) : steps_(steps), kinds_(std::move(kinds)) {}

  void Fold(std::span<const Tip> tips, bool with_segments) {
    with_segments_ = with_segments;
    reaches_.assign(steps_.size(), {});
    for (const Tip& tip : tips) reaches_[*tip.place].Add(tip.earliest, kNever);
    for (Place place = static_cast<Place>(steps_.size()); place-- > 0;) {
      if (reaches_[place].followers > 0) Visit(place);
    }
    Compact();
    for (const Tip& tip : tips) *tip.place = reaches_[*tip.place].place;
  }

  Path Finish(Place last, Cycles end, bool with_segments) {
    with_segments_ = with_segments;
    Sum sum;
    for (Place place = last; place != kNowhere; place = steps_[place].follows) {
      Charge(place, end, sum);
      end = std::min(end, steps_[place].start);
    }
    Path path{.segments = segments_.Read(sum.segments)};
    for (const auto& [account, time] : sum.times) {
      if (account.kind == Kind::kInstruction) {
        path.instructions.emplace_back(account.site, time);
      } else {
        path.scalar_code.push_back({{account.core_kind, account.from, account.site}, time});
      }
    }
    return path;
  }

 private:
  // A step that ends at one time on all paths is added to a sum: to the one after it, if it has no other
  // follower.
  void Visit(Place place) {
    Reach& reach = reaches_[place];
    const Step step = steps_[place];
    Place head = kNowhere;
    if (reach.earliest_end == reach.latest_end) {
      const bool joins = reach.followers == 1 && reach.place != kNowhere;
      head = joins ? reach.place : place;
      if (joins) {
        Charge(place, reach.latest_end, sums_.at(head));
        reach.followers = 0;
      } else if (step.kind != Kind::kSum) {
        Charge(place, reach.latest_end, sums_[head]);
      }
      steps_[head] = {
          .start = std::min(step.start, reach.latest_end), .follows = step.follows, .kind = Kind::kSum};
    }
    if (step.follows == kNowhere) return;
    Reach& before = reaches_[step.follows];
    before.Add(std::min(step.start, reach.earliest_end), std::min(step.start, reach.latest_end));
    before.place = head;
  }

  // Adds a step to the sum of those after it.
  void Charge(Place place, Cycles end, Sum& sum) {
    const Step& step = steps_[place];
    if (step.kind == Kind::kSum) {
      Sum& earlier = sums_.at(place);
      if (earlier.times.size() > sum.times.size()) earlier.times.swap(sum.times);
      for (const auto& [account, time] : earlier.times) sum.times[account] += time;
      segments_.Prepend(earlier.segments, sum.segments);
    } else if (step.kind != Kind::kGap && step.start < end) {
      sum.times[{step.site, step.from, step.kind, kinds_[step.core]}] += end - step.start;
      if (with_segments_) segments_.Prepend({step.start, end, step.core, step.pipe}, sum.segments);
    }
  }

  void Compact() {
    boost::unordered_flat_map<Place, Sum> sums;
    Place kept = 0;
    for (Place place = 0; place < std::ssize(steps_); ++place) {
      if (reaches_[place].followers == 0) continue;
      Step step = steps_[place];
      if (step.follows != kNowhere) step.follows = reaches_[step.follows].place;
      if (step.kind == Kind::kSum) sums[kept] = std::move(sums_.at(place));
      reaches_[place].place = kept;
      steps_[kept++] = step;
    }
    steps_.resize(kept);
    sums_ = std::move(sums);
  }

  std::vector<Step>& steps_;
  std::vector<CoreKind> kinds_;
  std::vector<Reach> reaches_;  // By place.
  boost::unordered_flat_map<Place, Sum> sums_;
  SegmentLists segments_;
  bool with_segments_ = false;
};

PathTree::PathTree(std::vector<CoreKind> kinds)
    : folder_(std::make_unique<Folder>(steps_, std::move(kinds))) {}
PathTree::~PathTree() = default;

void PathTree::Fold(std::span<const Tip> tips, bool with_segments) { folder_->Fold(tips, with_segments); }

PathTree::Path PathTree::Finish(Place last, Cycles end, bool with_segments) && {
  return folder_->Finish(last, end, with_segments);
}

}  // namespace pemsim
