#include "isa/vector_sort.h"

#include <vector>

#include "isa/vector_elementwise.h"

namespace pemsim {
namespace {

constexpr int64_t kRunLength = 32;
constexpr int kQueues = 4;

struct Record {
  uint32_t score;  // A half takes the low bits.
  uint32_t index;
};
static_assert(sizeof(Record) == kSortRecordBytes);

// NaN comes before every number.
struct ComesBefore {
  bool is_half;

  float Score(const Record& record) const {
    return is_half ? static_cast<float>(std::bit_cast<Half>(static_cast<uint16_t>(record.score)))
                   : std::bit_cast<float>(record.score);
  }
  bool operator()(const Record& a, const Record& b) const {
    return !std::isnan(Score(b)) && !(Score(a) <= Score(b));
  }
};

ComesBefore OrderOf(const Instruction& instruction) {
  if (!HasTypes<Half>(instruction) && !HasTypes<float>(instruction)) ThrowUnsupportedTypes(instruction);
  return {HasTypes<Half>(instruction)};
}

void PlanSort(const Instruction& instruction, Footprint& footprint) {
  const auto operands = instruction.As<SortOperands>();
  const int64_t count = kRunLength * AtMost(instruction, "repeatTime", operands.repeats, UINT8_MAX);
  AddRoute(instruction, footprint,
           {AccessAt(Space::kUb, Direction::kRead, operands.scores,
                     count * (OrderOf(instruction).is_half ? 2 : 4)),
            AccessAt(Space::kUb, Direction::kWrite, operands.dst, count * kSortRecordBytes)},
           AccessAt(Space::kUb, Direction::kRead, operands.indices, count * 4));
}

void ExecuteSort(const Instruction& instruction, const Machine& machine) {
  const auto operands = instruction.As<SortOperands>();
  const ComesBefore order = OrderOf(instruction);
  const auto at = [&](uint64_t base, uint64_t offset) {
    return machine.At(Space::kUb, Address(base + offset));
  };
  for (uint64_t first = 0; first < operands.repeats * kRunLength; first += kRunLength) {
    std::array<Record, kRunLength> run;
    for (uint64_t i = first; i < first + kRunLength; ++i) {
      run[i - first] = {order.is_half ? Load<uint16_t>(at(operands.scores, 2 * i))
                                      : Load<uint32_t>(at(operands.scores, 4 * i)),
                        Load<uint32_t>(at(operands.indices, 4 * i))};
    }
    std::ranges::stable_sort(run, order);
    Store(at(operands.dst, first * kSortRecordBytes), run);
  }
}

struct Merge {
  std::array<Access, kQueues> queues;
  Access merged;
};

Merge DescribeMerge(const Instruction& instruction) {
  const auto operands = instruction.As<MergeOperands>();
  Merge merge;
  Bytes total;
  for (int i = 0; i < kQueues; ++i) {
    const auto length =
        static_cast<int64_t>((operands.valid >> i & 1) * (operands.lengths >> (16 * i) & 0xFFFF));
    merge.queues[i] =
        AccessAt(Space::kUb, Direction::kRead, instruction.operands[1 + i], length * kSortRecordBytes);
    total += merge.queues[i].length;
  }
  const Repetition repeats{AtMost(instruction, "repeatTimes", operands.repeats, UINT8_MAX), total};
  for (Access& queue : merge.queues) queue.inner = repeats;
  merge.merged = AccessAt(Space::kUb, Direction::kWrite, operands.dst, total.count(), repeats);
  return merge;
}

void PlanMerge(const Instruction& instruction, Footprint& footprint) {
  OrderOf(instruction);
  const Merge merge = DescribeMerge(instruction);
  for (const Access& queue : merge.queues) AddAligned(instruction, footprint, queue, kSortRecordBytes);
  AddAligned(instruction, footprint, merge.merged, kBlockBytes);
}

void ExecuteMerge(const Instruction& instruction, const Machine& machine) {
  const Merge merge = DescribeMerge(instruction);
  const ComesBefore order = OrderOf(instruction);
  std::array<uint16_t, kQueues> taken{};
  const auto is_empty = [&](int i) { return Bytes(taken[i] * kSortRecordBytes) == merge.queues[i].length; };
  std::vector<Record> merged;
  for (int64_t at = 0; at < merge.merged.Total().count(); at += merge.merged.length.count()) {
    const auto head = [&](int i) {
      return Load<Record>(machine.At(merge.queues[i]) + at + taken[i] * kSortRecordBytes);
    };
    taken = {};
    merged.clear();
    while (Bytes(std::ssize(merged) * kSortRecordBytes) < merge.merged.length) {
      int best = -1;
      for (int i = 0; i < kQueues; ++i) {
        if (!is_empty(i) && (best < 0 || order(head(i), head(best)))) best = i;
      }
      merged.push_back(head(best));
      ++taken[best];
      if (instruction.As<MergeOperands>().stops_when_exhausted != 0 && is_empty(best)) break;
    }
    std::memcpy(machine.At(merge.merged) + at, merged.data(), merged.size() * sizeof(Record));
  }
  (*machine.registers)[VectorResult::kMerged] = std::bit_cast<uint64_t>(taken);
}

}  // namespace

Semantics SortRuns() { return {PlanSort, ExecuteSort}; }
Semantics MergeRuns() { return {PlanMerge, ExecuteMerge}; }

}  // namespace pemsim
