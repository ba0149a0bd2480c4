#include "experiments/gate/line_match.h"

#include <algorithm>

#include "profiler/views/terminal.h"
#include "support/text.h"

namespace pemsim {
namespace {

struct Side {
  explicit Side(const std::vector<LineCost>& all) : lines(all), taken(all.size()), gap(all.size()) {
    for (const LineCost& line : all) code.push_back(CodeOf(line));
  }

  const std::vector<LineCost>& lines;
  std::vector<std::string> code;
  std::vector<bool> taken;
  std::vector<size_t> gap;  // How many lines before it were matched in order.
};

class Matcher {
 public:
  Matcher(const std::vector<LineCost>& before, const std::vector<LineCost>& after) : a_(before), b_(after) {}

  std::vector<LinePair> Match() {
    MatchInOrder();
    MatchRest([&](size_t i, size_t j) { return a_.code[i] == b_.code[j]; });
    for (const double most : {0.2, 0.5}) {
      MatchRest([&](size_t i, size_t j) {
        const size_t length = std::max(a_.code[i].size(), b_.code[j].size());
        return a_.gap[i] == b_.gap[j] && static_cast<double>(EditDistance(a_.code[i], b_.code[j])) <=
                                             most * static_cast<double>(length);
      });
    }
    for (size_t i = 0; i < a_.lines.size(); ++i) {
      if (!a_.taken[i]) pairs_.push_back({&a_.lines[i], nullptr});
    }
    for (size_t j = 0; j < b_.lines.size(); ++j) {
      if (!b_.taken[j]) pairs_.push_back({nullptr, &b_.lines[j]});
    }
    return pairs_;
  }

 private:
  void Pair(size_t i, size_t j) {
    a_.taken[i] = b_.taken[j] = true;
    pairs_.push_back({&a_.lines[i], &b_.lines[j], a_.code[i] != b_.code[j]});
  }

  // The longest common subsequence.
  void MatchInOrder() {
    const size_t rows = a_.code.size();
    const size_t columns = b_.code.size();
    std::vector<std::vector<uint32_t>> longest(rows + 1, std::vector<uint32_t>(columns + 1));
    for (size_t i = rows; i-- > 0;) {
      for (size_t j = columns; j-- > 0;)
        longest[i][j] = a_.code[i] == b_.code[j] ? longest[i + 1][j + 1] + 1
                                                 : std::max(longest[i + 1][j], longest[i][j + 1]);
    }
    for (size_t i = 0, j = 0; i < rows || j < columns;) {
      if (i < rows && j < columns && a_.code[i] == b_.code[j]) {
        Pair(i++, j++);
      } else if (j == columns || (i < rows && longest[i + 1][j] >= longest[i][j + 1])) {
        a_.gap[i++] = pairs_.size();
      } else {
        b_.gap[j++] = pairs_.size();
      }
    }
  }

  template <class Matches>
  void MatchRest(Matches matches) {
    for (size_t i = 0; i < a_.code.size(); ++i) {
      for (size_t j = 0; j < b_.code.size() && !a_.taken[i]; ++j) {
        if (!b_.taken[j] && matches(i, j)) Pair(i, j);
      }
    }
  }

  Side a_;
  Side b_;
  std::vector<LinePair> pairs_;
};

}  // namespace

std::string CodeOf(const LineCost& line) {
  if (line.text.empty()) return ShortLine({line.file, line.line});
  std::string code = line.text.substr(0, line.text.find("//"));
  for (size_t open = code.find("/*"); open != std::string::npos; open = code.find("/*")) {
    const size_t close = code.find("*/", open + 2);
    code.erase(open, close == std::string::npos ? close : close + 2 - open);
  }
  std::erase_if(code, [](unsigned char c) { return std::isspace(c) != 0; });
  return code;
}

std::vector<LinePair> MatchLines(const std::vector<LineCost>& before, const std::vector<LineCost>& after) {
  return Matcher(before, after).Match();
}

}  // namespace pemsim
