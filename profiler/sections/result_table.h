// A table of figures that is not yet laid out. The terminal, CSV, JSON and the page all draw the same tables.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "profiler/report/totals.h"

namespace pemsim {

struct Column {
  // kName columns together say what a row is about. A kBar is a percentage that is drawn too.
  enum class Kind : uint8_t { kName, kText, kCount, kReal, kPercent, kBar };

  std::string key;  // In JSON and CSV.
  std::string heading;
  Kind kind = Kind::kCount;
  std::string unit;
};
inline constexpr std::array<std::string_view, 6> kColumnKindNames = {"name", "text",    "count",
                                                                     "real", "percent", "bar"};

// Empty, a number or text.
struct Cell : std::variant<std::monostate, double, std::string> {
  using variant::variant;
  // NOLINTBEGIN(google-explicit-constructor): rows are written as lists of their values.
  Cell(int64_t count) : variant(static_cast<double>(count)) {}
  Cell(std::optional<double> value) : variant(value ? variant(*value) : variant()) {}
  Cell(std::string_view text) : variant(std::string(text)) {}
  Cell(std::string text) : variant(std::move(text)) {}
  template <class Unit>
  Cell(Quantity<Unit> value) : Cell(value.count()) {}
  // NOLINTEND(google-explicit-constructor)

  const double* number() const { return std::get_if<double>(this); }
  const std::string* text() const { return std::get_if<std::string>(this); }
};

struct Row {
  std::vector<Cell> cells;
  SourceLine where;     // The code that it is about, if any,
  Site site = kNoSite;  // and the instruction, which stands in where there is no line.
  int32_t depth = 0;    // In a tree.
};

struct ResultTable {
  std::string key;
  std::string caption;
  std::vector<Column> columns;
  std::vector<Row> rows;
  size_t on_terminal = SIZE_MAX;  // How many rows a terminal shows.
  std::string if_empty;
};

}  // namespace pemsim
