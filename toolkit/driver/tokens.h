// Splits preprocessed C++ into tokens, just finely enough to find launches and the arguments of marks.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

// Such as `# 12 "a.h" 2 3`.
struct LineMarker {
  std::string_view line;
  std::string_view place;  // The line without its flags.
  int nesting = 0;         // 1 where a file is included, and -1 where that has ended.
  bool is_system = false;  // Whether the file is a system header.
};

// Views into the text. A punctuation token is one character, except for "::" and "->".
struct Tokens {
  std::vector<std::string_view> tokens;
  std::vector<LineMarker> markers;

  int64_t size() const { return std::ssize(tokens); }
  // Empty outside the text.
  std::string_view operator[](int64_t i) const {
    return i >= 0 && i < size() ? tokens[i] : std::string_view();
  }
  // The bracket that matches the one at `open`; size() if there is none. For any other token, `open` itself.
  int64_t Closer(int64_t open) const;
  // Tokens [begin, end) on one line.
  std::string Spelling(int64_t begin, int64_t end) const;
  // Those that the markers name.
  std::set<std::string> Files() const;
};

// 1 for an opening bracket, -1 for a closing one, and otherwise 0. Angle brackets are none.
int Nesting(std::string_view token);

Tokens Tokenize(std::string_view preprocessed);

bool IsIdentifier(std::string_view token);

}  // namespace pemsim
