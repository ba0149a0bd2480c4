#include "experiments/calibration/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/text.h"

namespace pemsim {
namespace {

constexpr double kNear = 0.15;
constexpr double kDistinct = 1.1;
// A pipe is compared if it is busy for this much of the time on the card.
constexpr double kShownPipeShare = 0.15;

std::string Signed(double error) { return fmt::format("{:+.1f}%", 100 * error); }
std::string Microseconds(double time) {
  return fmt::format("{:.{}f}", time, time < 100 ? 2 : time < 1e4 ? 1 : 0);
}

// The true middle, so that an even number of errors does not flatter.
double MiddleOf(std::vector<double> sizes) {
  std::ranges::sort(sizes);
  return (sizes[sizes.size() / 2] + sizes[(sizes.size() - 1) / 2]) / 2;
}

template <class Visit>
void ForEachPipe(const Timing& measured, const Timing& simulated, Visit visit) {
  for (size_t pipe = 0; pipe < kCardPipes.size(); ++pipe) {
    if (measured.pipes[pipe] > kShownPipeShare * measured.duration)
      visit(kCardPipes[pipe], ErrorOf(simulated.pipes[pipe], measured.pipes[pipe]));
  }
}

struct Pair {
  size_t faster;
  size_t slower;

  bool KeptBy(const Trial& trial) const {
    return trial.timings[faster].duration < trial.timings[slower].duration;
  }
};

std::vector<Pair> DistinctPairs(const std::vector<Measurement>& cases) {
  std::vector<Pair> pairs;
  for (size_t a = 0; a < cases.size(); ++a) {
    for (size_t b = 0; b < cases.size(); ++b) {
      if (!cases[a].ladder.empty() && cases[a].ladder == cases[b].ladder &&
          cases[b].measured.duration > kDistinct * cases[a].measured.duration)
        pairs.push_back({a, b});
    }
  }
  return pairs;
}

std::vector<std::string> Summary(const std::vector<Measurement>& cases, const Trial& trial,
                                 const std::string& worst_grade) {
  std::vector<double> errors;
  std::vector<double> pipe_errors;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].grade > worst_grade) continue;
    errors.push_back(std::abs(ErrorOf(trial.timings[i].duration, cases[i].measured.duration)));
    ForEachPipe(cases[i].measured, trial.timings[i], [&](const CardPipe& pipe, double error) {
      if (pipe.pipe != Pipe::kScalar) pipe_errors.push_back(std::abs(error));
    });
  }
  std::vector<Pair> pairs = DistinctPairs(cases);
  std::erase_if(pairs, [&](const Pair& pair) {
    return std::max(cases[pair.faster].grade, cases[pair.slower].grade) > worst_grade;
  });
  const auto share = [](int64_t part, int64_t whole) {
    return whole == 0 ? "" : fmt::format("{} of {} ({})", part, whole, Percent(part, whole));
  };
  return {
      fmt::format("{:.1f}%", 100 * MiddleOf(errors)),
      share(std::ranges::count_if(errors, [](double error) { return error <= kNear; }), std::ssize(errors)),
      fmt::format("{:.0f}%", 100 * std::ranges::max(errors)),
      share(std::ranges::count_if(pairs, [&](const Pair& pair) { return pair.KeptBy(trial); }),
            std::ssize(pairs)),
      pipe_errors.empty() ? "" : fmt::format("{:.1f}%", 100 * MiddleOf(pipe_errors))};
}

}  // namespace

Cells CaseCells(const std::vector<Measurement>& cases, const std::vector<Trial>& trials, size_t shown) {
  Cells cells = {{"Case", "Grade", ">Card (us)", ">pemsim (us)"}};
  for (const Trial& trial : trials) cells[0].push_back(">" + trial.name);
  cells[0].emplace_back("Error by pipe");
  for (size_t i = 0; i < cases.size(); ++i) {
    const Timing& measured = cases[i].measured;
    std::vector<std::string> row = {cases[i].name, cases[i].grade, Microseconds(measured.duration),
                                    Microseconds(trials[shown].timings[i].duration)};
    for (const Trial& trial : trials)
      row.push_back(Signed(ErrorOf(trial.timings[i].duration, measured.duration)));
    std::vector<std::string> pipes;
    const bool mixed = std::ranges::count(measured.pipes, 0.0) < std::ssize(kCardPipes) - 6;
    ForEachPipe(measured, trials[shown].timings[i], [&](const CardPipe& pipe, double error) {
      pipes.push_back(fmt::format("{} {:+.0f}%", mixed ? pipe.name : pipe.name.substr(4), 100 * error));
    });
    row.push_back(Join(pipes, ", "));
    cells.push_back(std::move(row));
  }
  return cells;
}

Cells SummaryCells(const std::vector<Measurement>& cases, const std::vector<Trial>& trials) {
  std::set<std::string> grades;
  for (const Measurement& measurement : cases) grades.insert(measurement.grade);
  Cells cells = {
      {"", "Grades", ">Median error", ">Within 15%", ">Worst", ">Pairs in order", ">Pipes' median"}};
  for (const Trial& trial : trials) {
    std::vector<std::string> so_far;
    for (const std::string& grade : grades) {
      so_far.push_back(grade);
      std::vector<std::string> row = Summary(cases, trial, grade);
      row.insert(row.begin(), {so_far.size() == 1 ? trial.name : "", Join(so_far, " ")});
      cells.push_back(std::move(row));
    }
  }
  return cells;
}

std::vector<std::string> MisrankedPairs(const std::vector<Measurement>& cases, const Trial& trial) {
  std::vector<std::string> misranked;
  for (const Pair& pair : DistinctPairs(cases)) {
    if (!pair.KeptBy(trial)) misranked.push_back(cases[pair.faster].name + " < " + cases[pair.slower].name);
  }
  return misranked;
}

double MedianError(const std::vector<Measurement>& cases, const Trial& trial) {
  std::vector<double> errors;
  errors.reserve(cases.size());
  for (size_t i = 0; i < cases.size(); ++i)
    errors.push_back(std::abs(ErrorOf(trial.timings[i].duration, cases[i].measured.duration)));
  return MiddleOf(errors);
}

std::string AsText(const Cells& cells, const Terminal& terminal) {
  Table table(cells[0]);
  for (size_t row = 1; row < cells.size(); ++row) {
    std::vector<std::string> printable;
    for (const std::string& cell : cells[row]) printable.push_back(Printable(cell));
    table.Add(std::move(printable));
  }
  return table.Render(terminal);
}

std::string AsMarkdown(const Cells& cells) {
  std::string text;
  for (size_t row = 0; row < cells.size(); ++row) {
    std::string rule;
    for (const std::string& cell : cells[row]) {
      const bool right = row == 0 && cell.starts_with('>');
      text += "| ";
      for (const char c : Printable(cell.substr(right ? 1 : 0))) {
        if (std::string_view("\\|<>[]*`&").find(c) != std::string_view::npos) text += '\\';
        text += c;
      }
      text += ' ';
      rule += right ? "|---:" : "|---";
    }
    text += row == 0 ? "|\n" + rule + "|\n" : "|\n";
  }
  return text;
}

}  // namespace pemsim
