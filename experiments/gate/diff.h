// What changed between two runs: by kernel, pipe, cause of waiting and source line.
#pragma once

#include <optional>

#include "experiments/trials/summary.h"
#include "profiler/views/terminal.h"

namespace pemsim {

struct Change {
  std::string name;
  double before = 0;
  double after = 0;

  // Infinite for something from nothing.
  double Percent() const;
  // "1,000 -> 1,020 (+2.00%)".
  std::string Text() const;
};

struct LineChange {
  enum class Kind : uint8_t { kSame, kEdited, kAdded, kRemoved };

  Kind kind;
  LineCost line;   // As it is now, unless it was removed.
  int64_t active;  // Cycles more than before.
  int64_t waiting;

  std::string Place() const;
};
inline constexpr std::array<std::string_view, 4> kLineChangeNames = {"same", "edited", "added", "removed"};

// The lists have only what changed: the likeliest cause first.
struct KernelChange {
  const KernelSummary* before;  // Either may be null.
  const KernelSummary* after;
  Change cycles;  // It has the kernel's name.
  std::vector<Change> pipes;
  std::vector<Change> waits;
  std::vector<LineChange> lines;
};

// A kernel whose template arguments alone differ is the same kernel, if that is unambiguous.
std::vector<KernelChange> Compare(const Summary& before, const Summary& after);

// Whole numbers are grouped, and others have four digits.
std::string FormatFigure(double value);
std::string SignedCount(double value);
std::string SignedPercent(double percent);
std::string FormatChange(const KernelChange& change, const Terminal& terminal, size_t most_lines);

}  // namespace pemsim
