// What pipe instructions did, from their operands: operations, lanes, pieces, traffic and addresses.
#pragma once

#include <vector>

#include "profiler/collect/peaks.h"
#include "profiler/collect/profile.h"
#include "sim/probe.h"

namespace pemsim {

// The path of a transfer; empty for any other instruction.
std::optional<DataPath> TransferPath(const InstructionEvent& event);

// As Counter::kOperations counts them.
int64_t OperationsOf(const InstructionEvent& event);

class InstructionCounts : public Probe {
 public:
  explicit InstructionCounts(const Peaks& peaks) : peaks_(peaks) {}

  Interests interests() const override { return {.instructions = true, .notes = true}; }
  void OnInstruction(const InstructionEvent& event) override;
  void OnNote(const NoteEvent& event) override;

  // `sites` is indexed by Site.
  void AddCounters(std::vector<Counters>& sites) const;
  void Describe(Profile& profile) const;
  std::vector<FirstOperands> Operands() const;

 private:
  struct Entry {
    FirstOperands first;
    decltype(Counters::counts) counts{};
    std::vector<OperandUse> operands;
    ByPath<Bytes> traffic{};

    int64_t& operator[](Counter counter) { return counts[Index(counter)]; }
  };

  Entry& EntryOf(const InstructionEvent& event);
  void CountTransfer(const InstructionEvent& event, Entry& entry) const;
  void CountMatrix(const InstructionEvent& event, Entry& entry);
  void CountVector(const InstructionEvent& event, Entry& entry);

  const Peaks& peaks_;
  std::vector<int32_t> entry_of_site_;
  std::vector<Entry> entries_;
  std::vector<PlannedBuffer> buffers_;
  std::array<Arithmetic, kCoreKinds.size()> arithmetic_{};
};

}  // namespace pemsim
