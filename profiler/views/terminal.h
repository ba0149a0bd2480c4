// Text for a terminal: tables, bars, and users' text made harmless.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profiler/report/totals.h"

namespace pemsim {

struct Terminal {
  int width = 110;
  bool color = false;

  // What the file descriptor leads to. Honours NO_COLOR and COLUMNS.
  static Terminal Of(int descriptor);

  enum class Style : uint8_t { kBold, kDim, kRed, kYellow, kGreen };
  std::string Styled(Style style, std::string_view text) const;
};

// Replaces control characters and bytes that are not UTF-8, and expands tabs.
std::string Printable(std::string_view text);
// Cuts printable text to at most `width` columns, marking the cut.
std::string Clipped(std::string_view text, int width);

std::string Bar(double fraction, int width);
std::string Percent(int64_t part, int64_t whole);
// Blank for 0, which keeps sparse tables readable.
std::string CountOrBlank(int64_t count);

// Relative to the current directory if it lies below it.
std::string ShortPath(const std::string& path);
// "add.asc:41".
std::string ShortLine(const SourceLine& where);
// The line's text; empty if the report does not have the file.
std::string SourceText(const Report& report, const SourceLine& where);

class Table {
 public:
  // A heading that starts with '>' makes its column right-aligned. The last column is clipped to fit.
  explicit Table(std::vector<std::string> headings);

  void Add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  std::string Render(const Terminal& terminal) const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace pemsim
