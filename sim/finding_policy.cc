#include "sim/finding_policy.h"

#include <fmt/core.h>

#include <filesystem>

#include "support/text.h"

namespace pemsim {

Allowance Allowance::Parse(const std::string& text) {
  const size_t at = text.find('@');
  const std::string name = ReplacedAll(Lowercase(Trimmed(text.substr(0, at))), "-", "_");
  const std::optional<FindingKind> kind = FromName<FindingKind>(kFindingKindNames, name);
  if (!kind) {
    throw UserError(fmt::format("cannot allow {}: no kind of finding is called {}; did you mean {}?", text,
                                name, Nearest(name, {kFindingKindNames.begin(), kFindingKindNames.end()})));
  }
  if (at == std::string::npos) return {*kind};
  const std::string place = text.substr(at + 1);
  const size_t colon = place.rfind(':');
  const std::string file(Trimmed(place.substr(0, colon)));
  const int64_t line = colon == std::string::npos ? 0 : ParseWhole(place.substr(colon + 1)).value_or(0);
  if (file.empty() || line < 1 || line > INT32_MAX)
    throw UserError(fmt::format("cannot allow {}: the form is KIND or KIND@FILE:LINE", text));
  return {*kind, std::filesystem::path(file).lexically_normal(), static_cast<int32_t>(line)};
}

std::string Allowance::Text() const {
  return file.empty() ? std::string(Name(kind)) : fmt::format("{}@{}:{}", Name(kind), file, line);
}

}  // namespace pemsim
