#include "experiments/calibration/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/tokenizer.hpp>
#include <regex>

#include "profiler/views/terminal.h"
#include "sim/finding.h"
#include "support/files.h"
#include "support/text.h"

namespace pemsim {
namespace {

std::vector<std::string> Cells(const std::string& record, char separator) {
  std::vector<std::string> cells;
  const boost::escaped_list_separator<char> rule("", std::string(1, separator), "\"");
  for (const std::string& cell : boost::tokenizer(record, rule)) cells.emplace_back(Trimmed(cell));
  return cells;
}

// A column's name, whatever its case, spaces and punctuation.
std::string Key(std::string_view name) {
  std::string key = Lowercase(name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

bool IsNoValue(const std::string& cell) {
  return std::ranges::count(std::array{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"},
                            Lowercase(cell)) > 0;
}

// The other of the two marks, or a space, may stand between groups of three digits.
std::optional<double> NumberWith(char decimal_mark, std::string cell) {
  constexpr size_t kLongest = 64;
  static const std::regex kGrouped(R"([1-9]\d{0,2}([, ']\d{3})+(\.\d*)?)");
  for (const char* space : {"\u00A0", "\u202F"}) cell = ReplacedAll(cell, space, " ");
  for (char& c : cell) {
    if (decimal_mark == ',' && (c == ',' || c == '.')) c = c == ',' ? '.' : ',';
  }
  if (cell.size() <= kLongest && std::regex_match(cell, kGrouped))
    std::erase_if(cell, [](char c) { return c == ',' || c == ' ' || c == '\''; });
  return ParseNumber(cell);
}

}  // namespace

Csv::Csv(std::filesystem::path path, std::string_view mark) : path_(std::move(path)) {
  const std::string text = ReplacedAll(DecodedText(ReadFile(path_)), "\r\n", "\n");
  const auto is_marked = [&](const std::string& cell) { return Key(cell).ends_with(Key(mark)); };
  std::string record;
  bool is_quoting = false;
  int64_t number = 0;
  for (const std::string_view line : Split(text, text.find('\n') == std::string::npos ? '\r' : '\n')) {
    ++number;
    // A quoted cell may hold line breaks.
    record += line;
    if (std::ranges::count(line, '"') % 2 != 0) is_quoting = !is_quoting;
    if (is_quoting) continue;
    const std::string whole = std::exchange(record, "");
    if (!header_.empty()) {
      std::vector<std::string> cells = Cells(whole, separator_);
      while (!cells.empty() && cells.back().empty()) cells.pop_back();
      if (cells.empty() || whole.starts_with('#') || std::ranges::any_of(cells, is_marked)) continue;
      rows_.push_back({number, std::move(cells)});
      if (rows_.back().cells.size() > header_.size())
        throw UserError(fmt::format("{}: the row has more cells than the header", Place(rows_.size() - 1)));
      continue;
    }
    for (const char separator : {',', ';', '\t'}) {
      const std::vector<std::string> cells = Cells(whole, separator);
      if (cells.size() <= header_.size() || std::ranges::none_of(cells, is_marked)) continue;
      separator_ = separator;
      header_.clear();
      std::ranges::transform(cells, std::back_inserter(header_), Key);
    }
  }
  if (is_quoting) throw UserError(fmt::format("{} ends within a quoted cell", path_.string()));
}

std::string Csv::Place(size_t row) const { return fmt::format("{}:{}", path_.string(), rows_[row].line); }

std::vector<std::string> Csv::Texts(std::string_view column) const {
  const auto index = static_cast<size_t>(std::ranges::find(header_, Key(column)) - header_.begin());
  if (index == header_.size()) return {};
  std::vector<std::string> cells;
  cells.reserve(rows_.size());
  for (const Row& row : rows_) cells.push_back(index < row.cells.size() ? row.cells[index] : "");
  return cells;
}

std::vector<std::optional<double>> Csv::Numbers(std::string_view column) const {
  const std::vector<std::string> cells = Texts(column);
  std::vector<std::optional<double>> with_point;
  std::vector<std::optional<double>> with_comma;
  bool point_fits = true;
  bool comma_fits = true;
  for (size_t row = 0; row < cells.size(); ++row) {
    const bool is_empty = IsNoValue(cells[row]);
    with_point.push_back(is_empty ? std::nullopt : NumberWith('.', cells[row]));
    with_comma.push_back(is_empty ? std::nullopt : NumberWith(',', cells[row]));
    point_fits = point_fits && (is_empty || with_point.back());
    comma_fits = comma_fits && (is_empty || with_comma.back());
    if (!point_fits && !comma_fits) {
      throw UserError(fmt::format("{}: {} is \"{}\", which cannot be read as a number like those above it",
                                  Place(row), column, Printable(cells[row])));
    }
  }
  if (!point_fits) return with_comma;
  if (!comma_fits) return with_point;
  // msprof itself writes three decimals after a point, and commas between cells.
  for (size_t row = 0; row < cells.size(); ++row) {
    const bool is_msprofs = separator_ != ';' && cells[row].find(',') == std::string::npos;
    if (with_point[row] == with_comma[row] || is_msprofs) continue;
    throw UserError(
        fmt::format("{}: {} is \"{}\", which may be {} or {}. Save it without a thousands separator",
                    Place(row), column, Printable(cells[row]), *with_point[row], *with_comma[row]));
  }
  return with_point;
}

}  // namespace pemsim
