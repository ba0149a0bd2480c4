// The exports that are text: for a terminal, a pull request and a JUnit reader.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "experiments/destination.h"
#include "experiments/gate/exports.h"
#include "support/text.h"

namespace pemsim {
namespace {

// Few enough that a comment on a pull request stays within its limit.
constexpr size_t kMostRows = 60;
constexpr size_t kMostDetails = 12;

int64_t Failures(const CaseResults& results) {
  return std::ssize(results) - std::ranges::count_if(results, &CaseResult::passes);
}

Change CyclesOf(const CaseResult& result) {
  const double now = result.measurement.summary.all.cycles();
  return {result.name, result.baseline ? result.baseline->summary.all.cycles() : now, now};
}

// Failures first, then the largest changes. A short suite is shown whole.
std::vector<const CaseResult*> Notable(const CaseResults& results) {
  constexpr size_t kShort = 20;
  std::vector<const CaseResult*> notable;
  for (const CaseResult& result : results) {
    if (results.size() <= kShort || result.outcome != "ok" || CyclesOf(result).Percent() != 0)
      notable.push_back(&result);
  }
  std::ranges::stable_sort(notable, std::greater(), [](const CaseResult* one) {
    return std::pair(!one->passes(), std::abs(CyclesOf(*one).Percent()));
  });
  return notable;
}

std::vector<std::string> Cells(const CaseResult& result) {
  const Change cycles = CyclesOf(result);
  return {result.outcome, result.baseline ? FormatFigure(cycles.before) : "",
          result.measurement.ok() ? FormatFigure(cycles.after) : "",
          result.baseline ? SignedPercent(cycles.Percent()) : "", Printable(result.name)};
}

std::string Explanation(const CaseResult& result, const Terminal& terminal) {
  constexpr size_t kLines = 5;
  std::string text = result.measurement.output.empty() ? "" : result.measurement.output + "\n";
  if (result.baseline) {
    for (const KernelChange& change : Compare(result.baseline->summary, result.measurement.summary)) {
      if (change.cycles.Percent() != 0 || !change.lines.empty())
        text += FormatChange(change, terminal, kLines);
    }
  }
  return text + "To reproduce: " + Printable(result.reproduce) + "\n";
}

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char c : MarkupEscaped(Printable(text))) {
    const bool special = std::string_view("\\`*_[]|~@$!").find(c) != std::string_view::npos;
    escaped += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string Fenced(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}text\n{1}{0}\n", fence, text);
}

// Cases that share a program mostly share their remarks too, so each is given once.
std::vector<std::string> RemarksOfAll(const CaseResults& results) {
  std::vector<std::string> in_order;
  std::map<std::string, std::vector<const CaseResult*>> owners;
  for (const CaseResult& result : results) {
    for (const std::string& remark : Remarks(result)) {
      if (!owners.contains(remark)) in_order.push_back(remark);
      owners[remark].push_back(&result);
    }
  }
  for (std::string& remark : in_order) {
    const std::vector<const CaseResult*>& cases = owners[remark];
    const std::string others =
        cases.size() == 1 ? "" : " and " + Counted(std::ssize(cases) - 1, "other case");
    remark = fmt::format("{}{}: {}", Printable(cases.front()->name), others, remark);
  }
  return in_order;
}

}  // namespace

std::vector<std::string> Remarks(const CaseResult& result) {
  std::vector<std::string> remarks;
  remarks.reserve(result.measurement.warnings.size() + result.notes.size());
  for (const PlacedFinding& warning : result.measurement.warnings)
    remarks.push_back((warning.allowed ? "allowed: " : "warning: ") + warning.OneLine());
  for (const std::string& note : result.notes) remarks.push_back("note: " + note);
  return remarks;
}

std::string Headline(const CaseResults& results) {
  const std::string cases = Counted(std::ssize(results), "case");
  int64_t warnings = 0;
  for (const CaseResult& result : results)
    warnings += std::ranges::count(result.measurement.warnings, false, &PlacedFinding::allowed);
  const std::string with = warnings == 0 ? "" : ", with " + Counted(warnings, "warning");
  if (Failures(results) == 0) return cases + " passed" + with;
  return fmt::format("{} of {} failed{}", Failures(results), cases, with);
}

std::string ResultsText(const CaseResults& results, const Terminal& terminal) {
  Table table({"result", ">baseline", ">cycles", ">change", "case"});
  std::string details;
  const std::vector<const CaseResult*> notable = Notable(results);
  for (const CaseResult* result : notable) {
    table.Add(Cells(*result));
    if (result->passes()) continue;
    details += fmt::format("\n{} {}: {}\n{}", terminal.Styled(Terminal::Style::kRed, "FAIL"),
                           terminal.Styled(Terminal::Style::kBold, Printable(result->name)),
                           Printable(result->reason), Explanation(*result, terminal));
  }
  std::string remarks;
  for (const std::string& remark : RemarksOfAll(results)) remarks += remark + "\n";
  return (notable.empty() ? "" : table.Render(terminal) + details + "\n") + remarks +
         (remarks.empty() ? "" : "\n");
}

std::string ResultsMarkdown(const CaseResults& results) {
  std::string text = fmt::format("### pemsim: {}\n", Headline(results));
  const std::vector<const CaseResult*> notable = Notable(results);
  if (!notable.empty()) text += "\n| Result | Baseline | Cycles | Change | Case |\n|---|--:|--:|--:|---|\n";
  for (size_t i = 0; i < std::min(notable.size(), kMostRows); ++i) {
    std::vector<std::string> cells = Cells(*notable[i]);
    cells.back() = MarkdownText(cells.back());
    cells.front() = notable[i]->passes() ? cells.front() : "**" + cells.front() + "**";
    text += "| " + Join(cells, " | ") + " |\n";
  }
  if (results.size() > std::min(notable.size(), kMostRows)) {
    text += fmt::format(
        "\n{} not shown{}.\n",
        Counted(std::ssize(results) - static_cast<int64_t>(std::min(notable.size(), kMostRows)), "case"),
        notable.size() <= kMostRows ? ": unchanged" : "");
  }
  for (size_t i = 0; i < std::min(notable.size(), kMostDetails) && !notable[i]->passes(); ++i)
    text += fmt::format("\n**{}**: {}\n\n{}", MarkdownText(notable[i]->name),
                        MarkdownText(notable[i]->reason), Fenced(Explanation(*notable[i], {})));
  const std::vector<std::string> remarks = RemarksOfAll(results);
  if (!remarks.empty()) text += "\n";
  for (size_t i = 0; i < std::min(remarks.size(), kMostRows); ++i)
    text += "- " + MarkdownText(remarks[i]) + "\n";
  if (remarks.size() > kMostRows) text += fmt::format("- and {} more\n", remarks.size() - kMostRows);
  return text;
}

std::string ResultsJunit(const std::string& suite, const CaseResults& results) {
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{}\" tests=\"{}\" "
      "failures=\"{}\" errors=\"0\">\n",
      MarkupEscaped(suite), results.size(), Failures(results));
  for (const CaseResult& result : results) {
    text += fmt::format("    <testcase classname=\"{}\" name=\"{}\">\n", MarkupEscaped(suite),
                        MarkupEscaped(result.name));
    if (!result.passes()) {
      text += fmt::format("      <failure type=\"{}\" message=\"{}\">{}</failure>\n", result.outcome,
                          MarkupEscaped(result.reason), MarkupEscaped(Explanation(result, {})));
    }
    if (result.measurement.ok())
      text += fmt::format("      <system-out>{} cycles</system-out>\n", FormatFigure(CyclesOf(result).after));
    if (const std::vector<std::string> remarks = Remarks(result); !remarks.empty())
      text += fmt::format("      <system-err>{}</system-err>\n", MarkupEscaped(Join(remarks, "\n")));
    text += "    </testcase>\n";
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace pemsim
