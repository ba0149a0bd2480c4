// Small helpers for messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pemsim {

// 1234567 as "1,234,567".
std::string Grouped(int64_t value);

// "1 block", "2 blocks".
std::string Counted(int64_t count, std::string_view noun);

// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string ValidUtf8(std::string_view text);

// The contents of a text file as UTF-8, without a byte order mark. UTF-16 is told by its mark or its zeros.
std::string DecodedText(std::string_view bytes);

std::string Lowercase(std::string_view text);
std::string_view Trimmed(std::string_view text);
std::string ReplacedAll(std::string text, std::string_view from, std::string_view to);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string_view> Split(std::string_view text, char separator);

// A finite number that fills the text, such as 0.5 or 4e9.
std::optional<double> ParseNumber(std::string_view text);
// The same for a whole number, which is exact if it is written out.
std::optional<int64_t> ParseWhole(std::string_view text);

// The fewest insertions, deletions, substitutions and swaps that turn one into the other, ignoring case.
size_t EditDistance(std::string_view a, std::string_view b);

// `candidates` must not be empty.
std::string Nearest(std::string_view word, const std::vector<std::string>& candidates);

// The value of an environment variable that is set and not empty.
std::optional<std::string> Environment(const char* name);

// A name for `contents` that is the same on every host.
std::string Fingerprint(std::string_view contents);

}  // namespace pemsim
