#include "profiler/views/table_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "support/text.h"

namespace pemsim {
namespace {

using enum Column::Kind;

constexpr int kBarWidth = 20;

std::string RealText(double value) {
  if (value == std::floor(value) || std::abs(value) >= 1000) return Grouped(std::llround(value));
  return std::abs(value) >= 1 ? fmt::format("{:.2f}", value) : fmt::format("{:.3g}", value);
}

std::vector<std::string> Headings(const ResultTable& table) {
  std::vector<std::string> headings;
  for (const Column& column : table.columns) {
    if (column.kind == kBar) headings.emplace_back();
    headings.push_back((column.kind == kName || column.kind == kText ? "" : ">") + Printable(column.heading));
  }
  return headings;
}

std::vector<std::string> Cells(const ResultTable& table, const Row& row, const Terminal& terminal) {
  std::vector<std::string> cells;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const double* number = row.cells[i].number();
    if (column.kind == kBar) cells.push_back(Bar(number != nullptr ? *number / 100 : 0, kBarWidth));
    std::string text = CellText(row.cells[i], column.kind);
    // An address or an index of 0 is no absence.
    if (number != nullptr && text.empty() && (column.unit.empty() || column.key == "address")) text = "0";
    if (column.kind == kName) text = Clipped(text.insert(0, size_t{2} * row.depth, ' '), terminal.width / 2);
    cells.push_back(std::move(text));
  }
  return cells;
}

}  // namespace

std::string CellText(const Cell& cell, Column::Kind kind) {
  if (const std::string* text = cell.text()) return Printable(*text);
  const double* number = cell.number();
  if (number == nullptr) return "";
  if (kind == kPercent || kind == kBar) return fmt::format("{:.1f}%", *number);
  return kind == kReal ? RealText(*number) : CountOrBlank(std::llround(*number));
}

std::string RenderTable(const Report& report, const ResultTable& table, const Terminal& terminal) {
  if (table.rows.empty()) return table.if_empty.empty() ? "" : "  " + table.if_empty + "\n";
  const bool has_lines = std::ranges::any_of(table.rows, [](const Row& row) { return row.where.line > 0; });
  const bool has_sites = std::ranges::any_of(table.rows, [](const Row& row) { return row.site != kNoSite; });
  std::vector<std::string> headings = Headings(table);
  if (has_lines || has_sites) headings.emplace_back(has_lines ? "line" : "pc");
  if (has_sites) headings.emplace_back(has_lines ? "source" : "instruction");
  Table text(headings);
  for (const Row& row : std::span(table.rows).first(std::min(table.on_terminal, table.rows.size()))) {
    std::vector<std::string> cells = Cells(table, row, terminal);
    if (row.where.line > 0) {
      cells.push_back(ShortLine(row.where));
      if (has_sites) cells.emplace_back(Trimmed(SourceText(report, row.where)));
    } else if (row.site != kNoSite) {
      cells.push_back(fmt::format("{:#x}", report.At(row.site).pc.value()));
      cells.push_back(Printable(report.At(row.site).text));
    }
    text.Add(std::move(cells));
  }
  return text.Render(terminal);
}

std::string Wrapped(std::string_view text, int indent, const Terminal& terminal) {
  std::string out;
  int column = 0;
  for (const std::string_view word : Split(text, ' ')) {
    const bool breaks = column == 0 || column + 1 + std::ssize(word) > terminal.width;
    out += !breaks ? " " : (column == 0 ? "" : "\n") + std::string(indent, ' ');
    column = (breaks ? indent : column + 1) + static_cast<int>(word.size());
    out += word;
  }
  return out + "\n";
}

}  // namespace pemsim
