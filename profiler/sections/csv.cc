#include "profiler/sections/csv.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace pemsim {
namespace {

std::string CsvNumber(double value) {
  std::string text = fmt::format("{:.6f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string CsvText(std::string_view text) {
  std::string field = ValidUtf8(text);
  std::ranges::replace_if(
      field,
      [](char c) { return (static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n') || c == '\x7F'; },
      '?');
  const size_t first = field.find_first_not_of(" \t\n");
  if (first != std::string::npos && std::string_view("=+-@").find(field[first]) != std::string_view::npos)
    field.insert(0, "'");
  // Some spreadsheets split at semicolons or tabs too.
  if (field.find_first_of(",;\"\t\n") == std::string::npos) return field;
  return '"' + ReplacedAll(field, "\"", "\"\"") + '"';
}

std::string CsvLine(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) line += ',';
    if (const double* number = cell.number()) line += CsvNumber(*number);
    if (const std::string* text = cell.text()) line += CsvText(*text);
  }
  return line + '\n';
}

}  // namespace pemsim
