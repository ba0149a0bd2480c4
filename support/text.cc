#include "support/text.h"

#include <fmt/core.h>
#include <sha1.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace pemsim {

std::string Grouped(int64_t value) {
  std::string text = std::to_string(value);
  const size_t first_digit = value < 0 ? 1 : 0;
  for (size_t end = text.size(); end > first_digit + 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

std::string ValidUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string out;
  while (!text.empty()) {
    const char* next = text.begin();
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const bool valid = code != utf::illegal && code != utf::incomplete;
    const size_t length = valid ? next - text.begin() : 1;
    out += valid ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(length);
  }
  return out;
}

std::string DecodedText(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return std::string(bytes.substr(3));
  if (bytes.size() < 2 || bytes.size() % 2 != 0) return std::string(bytes);
  const bool little = bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0);
  if (!little && !bytes.starts_with("\xFE\xFF") && (bytes[0] != 0 || bytes[1] == 0))
    return std::string(bytes);
  std::u16string units;
  for (size_t i = 0; i < bytes.size(); i += 2) {
    const auto byte = [&](bool high) { return static_cast<uint8_t>(bytes[high == little ? i + 1 : i]); };
    units += static_cast<char16_t>(byte(true) << 8 | byte(false));
  }
  if (units[0] == 0xFEFF) units.erase(0, 1);
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::string ReplacedAll(std::string text, std::string_view from, std::string_view to) {
  boost::algorithm::replace_all(text, from, to);
  return text;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  return boost::algorithm::join(parts, separator);
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

namespace {

template <class Number>
std::optional<Number> Parsed(std::string_view text) {
  text = Trimmed(text);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text) {
  const std::optional<double> number = Parsed<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<int64_t> ParseWhole(std::string_view text) {
  if (const std::optional<int64_t> whole = Parsed<int64_t>(text)) return whole;
  const std::optional<double> number = ParseNumber(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= 0x1p63) return std::nullopt;
  return static_cast<int64_t>(*number);
}

size_t EditDistance(std::string_view a, std::string_view b) {
  const std::string from = Lowercase(a);
  const std::string to = Lowercase(b);
  std::vector<std::vector<size_t>> cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  for (size_t i = 0; i <= from.size(); ++i) {
    for (size_t j = 0; j <= to.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::string Nearest(std::string_view word, const std::vector<std::string>& candidates) {
  return *std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return EditDistance(word, candidate); });
}

std::optional<std::string> Environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string Fingerprint(std::string_view contents) {
  // Stored baselines hold these digests, so the hash cannot change.
  constexpr size_t kDigits = 32;
  std::array<char, SHA1_DIGEST_STRING_LENGTH> digest{};
  SHA1Data(reinterpret_cast<const uint8_t*>(contents.data()), contents.size(), digest.data());
  return {digest.data(), kDigits};
}

}  // namespace pemsim
