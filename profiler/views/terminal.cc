#include "profiler/views/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/text.h"

namespace pemsim {
namespace {

// East Asian characters take two columns. Their UTF-8 forms start at 0xE3.
int ColumnsOfByte(char c) {
  const auto byte = static_cast<unsigned char>(c);
  if ((byte & 0xC0) == 0x80) return 0;
  return byte >= 0xE3 ? 2 : 1;
}

int Columns(std::string_view text) {
  int columns = 0;
  for (const char c : text) columns += ColumnsOfByte(c);
  return columns;
}

}  // namespace

Terminal Terminal::Of(int descriptor) {
  constexpr int kNarrowest = 60;
  Terminal terminal;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) terminal.width = size.ws_col;
  if (const auto columns = Environment("COLUMNS"))
    terminal.width = static_cast<int>(std::strtol(columns->c_str(), nullptr, 10));
  terminal.width = std::max(terminal.width, kNarrowest);
  terminal.color = isatty(descriptor) != 0 && !Environment("NO_COLOR") && Environment("TERM") != "dumb";
  return terminal;
}

std::string Terminal::Styled(Style style, std::string_view text) const {
  constexpr std::array kCodes = {"1", "2", "31", "33", "32"};
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", kCodes[Index(style)], text) : std::string(text);
}

std::string Printable(std::string_view text) {
  std::string out;
  for (const char c : ValidUtf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool c1_control = byte >= 0x80 && byte < 0xA0 && out.ends_with('\xC2');
    if (c1_control) out.pop_back();
    if (c == '\t') {
      out += "    ";
    } else if (c != '\r') {
      out += c1_control || byte < 0x20 || byte == 0x7F ? '?' : c;
    }
  }
  return out;
}

std::string Clipped(std::string_view text, int width) {
  if (Columns(text) <= width) return std::string(text);
  size_t end = 0;
  for (int used = 0; used + ColumnsOfByte(text[end]) < width; ++end) used += ColumnsOfByte(text[end]);
  return std::string(text.substr(0, end)) + "…";
}

std::string Bar(double fraction, int width) {
  const auto filled = static_cast<int>(std::lround(std::clamp(fraction, 0.0, 1.0) * width));
  std::string bar;
  for (int i = 0; i < width; ++i) bar += i < filled ? "█" : "·";
  return bar;
}

std::string Percent(int64_t part, int64_t whole) {
  return whole == 0 ? "-"
                    : fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string CountOrBlank(int64_t count) { return count == 0 ? "" : Grouped(count); }

std::string ShortPath(const std::string& path) {
  std::error_code ignored;
  const std::string here = std::filesystem::current_path(ignored) / "";
  return Printable(here.size() > 1 && path.starts_with(here) ? path.substr(here.size()) : path);
}

std::string ShortLine(const SourceLine& where) {
  if (where.line == 0) return "";
  return fmt::format("{}:{}", Printable(std::filesystem::path(where.file).filename().string()), where.line);
}

std::string SourceText(const Report& report, const SourceLine& where) {
  return Printable(RawSourceText(report, where));
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

std::string Table::Render(const Terminal& terminal) const {
  constexpr int kLeastLastColumn = 24;
  std::vector<int> widths(right_aligned_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Columns(row[i]));
  }
  std::string out;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Columns(row[i]), ' ');
      line += "  ";
      if (right_aligned_[i]) {
        line += padding + row[i];
      } else if (i + 1 < widths.size()) {
        line += row[i] + padding;
      } else {
        line += Clipped(row[i], std::max(terminal.width - Columns(line), kLeastLastColumn));
      }
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out += (&row == rows_.data() ? terminal.Styled(Terminal::Style::kDim, line) : line) + "\n";
  }
  return out;
}

}  // namespace pemsim
