#include "toolkit/driver/tokens.h"

#include <algorithm>
#include <utility>

namespace pemsim {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsWordCharacter(char c) {
  const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  return is_letter || IsDigit(c) || c == '_' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}
bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

// Each of these measures what `text` starts with.
size_t QuotedLength(std::string_view text) {
  size_t i = 1;
  while (i < text.size() && text[i] != text[0] && text[i] != '\n') i += text[i] == '\\' ? 2 : 1;
  return std::min(i + 1, text.size());
}

size_t RawStringLength(std::string_view text) {
  const size_t open = std::min(text.find('('), text.size());
  const std::string close = ")" + std::string(text.substr(1, open - 1)) + "\"";
  const size_t end = text.find(close, open);
  return end == std::string_view::npos ? text.size() : end + close.size();
}

size_t WordLength(std::string_view text) {
  size_t i = 1;
  while (i < text.size() &&
         (IsWordCharacter(text[i]) || (IsDigit(text[0]) && (text[i] == '\'' || text[i] == '.'))))
    ++i;
  const bool raw_prefix = i <= 3 && text[i - 1] == 'R' && text.substr(i).starts_with('"');
  return raw_prefix ? i + RawStringLength(text.substr(i)) : i;
}

size_t TokenLength(std::string_view text) {
  if (IsWordCharacter(text[0])) return WordLength(text);
  if (text[0] == '"' || text[0] == '\'') return QuotedLength(text);
  return text.starts_with("::") || text.starts_with("->") ? 2 : 1;
}

// A line marker writes other bytes than printable ASCII in octal.
std::string Unescaped(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      out += text[i];
    } else if (i + 3 < text.size() && IsDigit(text[i + 1])) {
      out += static_cast<char>((text[i + 1] - '0') * 64 + (text[i + 2] - '0') * 8 + (text[i + 3] - '0'));
      i += 3;
    } else {
      ++i;
      out += text[i] == 't' ? '\t' : text[i] == 'n' ? '\n' : text[i];
    }
  }
  return out;
}

void ReadDirective(std::string_view line, std::vector<LineMarker>& markers) {
  const size_t close = line.rfind('"');
  if (line.size() < 3 || !IsDigit(line[2]) || line.find('"') == close) return;
  const auto has_flag = [&](char flag) { return line.find(flag, close) != std::string_view::npos; };
  markers.push_back({line, line.substr(0, close + 1),
                     has_flag('1')   ? 1
                     : has_flag('2') ? -1
                                     : 0,
                     has_flag('3')});
}

}  // namespace

int Nesting(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

int64_t Tokens::Closer(int64_t open) const {
  int depth = 0;
  for (int64_t i = open; i < size(); ++i) {
    depth += Nesting(tokens[i]);
    if (depth <= 0) return i;
  }
  return size();
}

std::string Tokens::Spelling(int64_t begin, int64_t end) const {
  std::string text;
  for (int64_t i = begin; i < std::min(end, size()); ++i) {
    if (i > begin && tokens[i - 1].end() != tokens[i].begin()) text += ' ';
    text += tokens[i];
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::set<std::string> Tokens::Files() const {
  std::set<std::string> files;
  std::string_view previous;
  for (const LineMarker& marker : markers) {
    std::string_view name = marker.place.substr(marker.place.find('"') + 1);
    name.remove_suffix(1);
    if (std::exchange(previous, name) != name && !name.starts_with('<')) files.insert(Unescaped(name));
  }
  return files;
}

bool IsIdentifier(std::string_view token) {
  return !token.empty() && IsWordCharacter(token[0]) && !IsDigit(token[0]) && token.back() != '"';
}

Tokens Tokenize(std::string_view preprocessed) {
  constexpr size_t kBytesPerToken = 4;  // A little under what headers have.
  Tokens result;
  result.tokens.reserve(preprocessed.size() / kBytesPerToken);
  for (std::string_view rest = preprocessed; !rest.empty();) {
    size_t length = 1;
    if (rest[0] == '#') {
      length = std::min(rest.find('\n'), rest.size());
      ReadDirective(rest.substr(0, length), result.markers);
    } else if (!IsSpace(rest[0])) {
      length = TokenLength(rest);
      result.tokens.push_back(rest.substr(0, length));
    }
    rest.remove_prefix(length);
  }
  return result;
}

}  // namespace pemsim
