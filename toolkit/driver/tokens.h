// Splits preprocessed C++ into tokens, just finely enough to find kernels and launches.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

// Views into the text. A punctuation token is one character, except for "::" and "->".
struct Tokens {
  std::vector<std::string_view> tokens;
  std::set<std::string> files;  // Those that line markers name.
};

Tokens Tokenize(std::string_view preprocessed);

bool IsIdentifier(std::string_view token);

}  // namespace pemsim
