#include "experiments/trials/shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>

#include "sim/finding.h"
#include "support/text.h"

namespace pemsim {
namespace {

enum class Place : uint8_t { kSingleQuotes, kExpanded, kHereDocument };

bool IsPlain(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+./:,=@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !word.empty() && std::ranges::all_of(word, is_plain);
}

// bash itself says what kind of place lies between two parts of a script. Each probe leaves one kind of
// place, makes a syntax error, and goes back in. Anywhere else it is harmless.
Place PlaceBetween(const std::string& before, const std::string& after) {
  static std::map<std::pair<std::string, std::string>, Place> known;
  const auto [entry, added] = known.try_emplace({before, after}, Place::kHereDocument);
  if (!added) return entry->second;
  const auto breaks = [&](const char* probe) {
    return !RunCaptured({{"bash", "-n", "-c", before + probe + after}}).ok();
  };
  constexpr std::array kExpanded = {"\n;;;; ", "\" ;;;; \"", "` ;;;; `", "`\" ;;;; \"`"};
  if (breaks("' ;;;; '")) return entry->second = Place::kSingleQuotes;
  if (std::ranges::any_of(kExpanded, breaks)) entry->second = Place::kExpanded;
  return entry->second;
}

}  // namespace

std::vector<std::string> ShellWords(const std::string& script) {
  return {"bash", "--noprofile", "--norc", "-e", "-o", "pipefail", "-c", script};
}

// By itself, -e overlooks a failure before an && and one after a !.
std::string ScriptOfSteps(const std::vector<std::string>& steps) { return Join(steps, "\n(exit $?)\n"); }

std::string ShellQuoted(const std::string& word) {
  return IsPlain(word) ? word : "'" + ReplacedAll(word, "'", R"('\'')") + "'";
}

std::string ShellText(const std::string& script, size_t at, size_t length, const std::string& value,
                      std::vector<std::string>& variables) {
  if (IsPlain(value)) return value;
  const Place place = PlaceBetween(script.substr(0, at), script.substr(at + length));
  if (place == Place::kHereDocument) {
    if (value.find_first_of("$`\\\n") == std::string::npos) return value;
    throw UserError(
        fmt::format("{} stands in a here-document or in arithmetic, where the value {} would not stay "
                    "text. Put it in a variable first",
                    script.substr(at, length), ShellQuoted(value)));
  }
  const std::string name = fmt::format("PEMSIM_VALUE_{}", variables.size());
  variables.push_back(name + "=" + value);
  // The second form is one word, both within double quotes and outside them.
  return place == Place::kSingleQuotes ? fmt::format("'\"${}\"'", name)
                                       : fmt::format("${{{0}+\"${0}\"}}", name);
}

std::vector<std::string> PossibleNames(const std::string& script) {
  std::vector<std::string> names;
  for (const char* separators : {" \t\r\n;&|()<>=`'\"", "'\""}) {
    std::vector<std::string> parts;
    boost::split(parts, script, boost::is_any_of(separators));
    std::ranges::copy_if(parts, std::back_inserter(names),
                         [](const std::string& part) { return !part.empty(); });
  }
  return names;
}

}  // namespace pemsim
