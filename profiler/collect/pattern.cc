#include "profiler/collect/pattern.h"

#include <fmt/core.h>
#include <regex.h>

#include <array>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {

// The C library's expressions, since <regex> takes seconds to compile.
struct Pattern::Compiled {
  explicit Compiled(const std::string& text) {
    const int error =
        regcomp(&expression, ReplacedAll(text, "\\d", "[0-9]").c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 256> why{};
    regerror(error, &expression, why.data(), why.size());
    throw UserError(fmt::format("{} is not a regular expression: {}", text, why.data()));
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { regfree(&expression); }

  regex_t expression{};
};

Pattern::Pattern(std::string_view text) {
  if (text.starts_with(kPrefix)) text.remove_prefix(kPrefix.size());
  if (!text.empty()) compiled_ = std::make_shared<Compiled>(std::string(text));
}

bool Pattern::FoundIn(const std::string& text) const {
  return !compiled_ || regexec(&compiled_->expression, text.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace pemsim
