// Checks how an instruction's destination overlaps its sources, and itself.
#pragma once

#include <unordered_set>
#include <vector>

#include "isa/vector_layout.h"
#include "profiler/checks/context.h"

namespace pemsim {

class OverlapRules {
 public:
  explicit OverlapRules(const CheckedCore& core) : core_(core) {}

  void OnIssue(const IssueEvent& event);

 private:
  // The bytes of a block of UB that the instruction in hand has written so far.
  struct Written {
    uint64_t instruction = 0;
    int64_t repeat = 0;
    uint32_t bytes = 0;
  };

  void CheckRepeats(const IssueEvent& event, const VectorLayout& layout);
  // These return whether they have reported.
  bool ReadsEarlierRepeat(const IssueEvent& event, const VectorLayout& layout, const VectorOperand& source,
                          int64_t repeat);
  bool OverlapsInPart(const IssueEvent& event, const VectorLayout& layout, const VectorOperand& source,
                      int64_t repeat) const;
  void MarkWritten(const IssueEvent& event, const VectorLayout& layout, int64_t repeat);
  Written& BlockAt(Address address);

  const CheckedCore& core_;
  uint64_t instructions_ = 0;
  std::vector<Written> blocks_;
  std::unordered_set<size_t> harmless_;  // Digests of overlapping layouts that have passed.
};

}  // namespace pemsim
