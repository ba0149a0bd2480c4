// A regular expression that a user typed.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace pemsim {

class Pattern {
 public:
  // As in acu and ncu. It is optional where only an expression can stand.
  static constexpr std::string_view kPrefix = "regex:";

  // POSIX extended syntax, with \d and \w. Throws UserError if it is malformed.
  explicit Pattern(std::string_view text);

  // An empty pattern is found in anything.
  bool FoundIn(const std::string& text) const;

 private:
  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace pemsim
