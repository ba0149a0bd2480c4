#include "experiments/gate/diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "experiments/gate/line_match.h"
#include "support/text.h"

namespace pemsim {
namespace {

std::vector<Change> Changes(const Figures& before, const Figures& after) {
  std::map<std::string, Change> by_name;
  for (const Figure& figure : before) by_name[figure.name].before = figure.value;
  for (const Figure& figure : after) by_name[figure.name].after = figure.value;
  std::vector<Change> changes;
  for (const auto& [name, change] : by_name) {
    if (change.before != change.after) changes.push_back({name, change.before, change.after});
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const Change& one) { return std::abs(one.after - one.before); });
  return changes;
}

// Lines whose code changed lead, since the others only suffer from them. Waiting is mostly such a symptom
// too.
std::vector<LineChange> LineChanges(const KernelSummary& before, const KernelSummary& after) {
  using enum LineChange::Kind;
  std::vector<LineChange> changes;
  for (const LinePair& pair : MatchLines(before.lines, after.lines)) {
    const LineCost old = pair.before != nullptr ? *pair.before : LineCost();
    const LineCost now = pair.after != nullptr ? *pair.after : LineCost();
    if (old.active == now.active && old.waiting == now.waiting) continue;
    changes.push_back({pair.before == nullptr  ? kAdded
                       : pair.after == nullptr ? kRemoved
                       : pair.edited           ? kEdited
                                               : kSame,
                       pair.after != nullptr ? now : old, now.active - old.active,
                       now.waiting - old.waiting});
  }
  const int64_t sign = after.cycles() < before.cycles() ? -1 : 1;
  const auto weight = [](const LineChange& line) {
    return line.active + line.waiting / (line.kind == kSame ? 8 : 1);
  };
  int64_t heaviest = 0;
  for (const LineChange& line : changes) heaviest = std::max(heaviest, std::abs(weight(line)));
  std::ranges::stable_sort(changes, std::greater(), [&](const LineChange& line) {
    // The compiler also moves a few scalar instructions from line to line, which is no edit.
    const bool matters = line.line.role != LineRole::kScalar || 20 * std::abs(weight(line)) >= heaviest;
    return std::tuple(line.kind != kSame && matters && sign * weight(line) > 0, sign * weight(line) > 0,
                      std::abs(weight(line)));
  });
  return changes;
}

const KernelSummary* Counterpart(const KernelSummary& kernel, const Summary& own, const Summary& other) {
  const auto has = [](const Summary& summary, const std::string& name) {
    return std::ranges::count(summary.kernels, name, &KernelSummary::name) > 0;
  };
  if (has(other, kernel.name)) return &*std::ranges::find(other.kernels, kernel.name, &KernelSummary::name);
  const auto unmatched = [&](const Summary& in, const Summary& against) {
    std::vector<const KernelSummary*> alike;
    for (const KernelSummary& one : in.kernels) {
      if (!has(against, one.name) &&
          one.name.substr(0, one.name.find('<')) == kernel.name.substr(0, kernel.name.find('<')))
        alike.push_back(&one);
    }
    return alike;
  };
  const std::vector<const KernelSummary*> candidates = unmatched(other, own);
  return candidates.size() == 1 && unmatched(own, other).size() == 1 ? candidates.front() : nullptr;
}

std::string Deltas(std::string_view heading, const std::vector<Change>& changes) {
  constexpr size_t kMost = 4;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(changes.size(), kMost); ++i)
    parts.push_back(changes[i].name + " " + SignedCount(changes[i].after - changes[i].before));
  return parts.empty() ? "" : fmt::format("  {}: {}\n", heading, Join(parts, ", "));
}

}  // namespace

double Change::Percent() const { return after == before ? 0 : 100 * (after - before) / std::abs(before); }

std::string Change::Text() const {
  return fmt::format("{} -> {} ({})", FormatFigure(before), FormatFigure(after), SignedPercent(Percent()));
}

std::string LineChange::Place() const {
  return line.line == 0 ? Printable(line.file) : ShortLine({line.file, line.line});
}

std::string FormatFigure(double value) {
  return value == std::round(value) && std::abs(value) < 1e18
             ? Grouped(std::llround(value))
             : fmt::format("{:.{}f}", value, std::abs(value) < 10 ? 3 : 2);
}

std::string SignedCount(double value) { return (value > 0 ? "+" : "") + FormatFigure(value); }
std::string SignedPercent(double percent) { return fmt::format("{:+.2f}%", percent); }

std::vector<KernelChange> Compare(const Summary& before, const Summary& after) {
  std::vector<KernelChange> changes;
  for (const KernelSummary& now : after.kernels) {
    const KernelSummary* old = Counterpart(now, after, before);
    changes.push_back(old == nullptr ? KernelChange{nullptr, &now, {now.name, 0, now.cycles()}}
                                     : KernelChange{old,
                                                    &now,
                                                    {now.name, old->cycles(), now.cycles()},
                                                    Changes(old->pipes, now.pipes),
                                                    Changes(old->waits, now.waits),
                                                    LineChanges(*old, now)});
  }
  for (const KernelSummary& old : before.kernels) {
    if (Counterpart(old, before, after) == nullptr)
      changes.push_back({&old, nullptr, {old.name, old.cycles(), 0}});
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const KernelChange& one) { return one.cycles.after - one.cycles.before; });
  return changes;
}

std::string FormatChange(const KernelChange& change, const Terminal& terminal, size_t most_lines) {
  const Change& cycles = change.cycles;
  const std::string name = terminal.Styled(Terminal::Style::kBold, Printable(cycles.name));
  if (change.before == nullptr) return fmt::format("{}: new, {} cycles\n", name, FormatFigure(cycles.after));
  if (change.after == nullptr)
    return fmt::format("{}: no longer launched; it took {} cycles\n", name, FormatFigure(cycles.before));
  std::string out = cycles.before == cycles.after
                        ? fmt::format("{}: unchanged at {} cycles\n", name, FormatFigure(cycles.after))
                        : fmt::format("{}: cycles {}\n", name, cycles.Text());
  if (change.before->name != change.after->name)
    out += fmt::format("  was {}\n", Printable(change.before->name));
  if (change.before->launches != change.after->launches)
    out += fmt::format("  launches: {} -> {}\n", change.before->launches, change.after->launches);
  out += Deltas("active cycles by pipe", change.pipes) + Deltas("waits by cause", change.waits);
  if (change.lines.empty()) return out;
  Table table({"line", "code", ">active", ">waiting", "source"});
  for (size_t i = 0; i < std::min(change.lines.size(), most_lines); ++i) {
    const LineChange& line = change.lines[i];
    table.Add({line.Place(), std::string(kLineChangeNames[Index(line.kind)]),
               SignedCount(static_cast<double>(line.active)), SignedCount(static_cast<double>(line.waiting)),
               Printable(line.line.text)});
  }
  return out + table.Render(terminal);
}

}  // namespace pemsim
