#include "toolkit/driver/launch_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>

#include "toolkit/driver/tokens.h"
#include "toolkit/frontend/protocol.h"

namespace pemsim {
namespace {

bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token) != words.end();
}

// The first token of the bracketed group or template argument list that ends at `i`; else `i` itself.
int64_t GroupStart(const Tokens& tokens, int64_t i) {
  const bool angles = tokens[i] == ">";
  int depth = 0;
  for (int angle_depth = 0; i >= 0; --i) {
    depth += Nesting(tokens[i]);
    if (angles && depth == 0 && tokens[i] == "<") ++angle_depth;
    if (angles && depth == 0 && tokens[i] == ">") --angle_depth;
    if (depth >= 0 && angle_depth >= 0) break;
  }
  return i;
}

bool IsName(std::string_view token) {
  return IsIdentifier(token) && !IsOneOf(token, {"return", "else", "do"});
}

// The first token of the expression, such as `::ns::kernel<T>` or `table[i]`, that ends at `last`.
int64_t CalleeStart(const Tokens& tokens, int64_t last) {
  int64_t first = last;
  while (true) {
    while (first >= 0 && IsOneOf(tokens[first], {">", "]"})) first = GroupStart(tokens, first) - 1;
    if (tokens[first] == ")") return GroupStart(tokens, first);
    if (tokens[first - 1] == "template") --first;
    if (!IsOneOf(tokens[first - 1], {"::", ".", "->"})) return first;
    first -= 2;
    if (!IsName(tokens[first]) && !IsOneOf(tokens[first], {">", "]"})) return first + 1;
  }
}

struct Launch {
  int64_t callee;
  int64_t open;   // The first of `<<<`.
  int64_t close;  // The first of `>>>`.
  int64_t end;    // Of its arguments.
};

std::optional<Launch> LaunchAt(const Tokens& at, int64_t open) {
  if (at[open + 1] != "<" || at[open + 2] != "<" || at[open - 1] == "operator") return std::nullopt;
  for (int64_t i = open + 3; i < at.size() && at[i] != ";"; i = at.Closer(i) + 1) {
    if (at[i] != ">" || at[i + 1] != ">" || at[i + 2] != ">" || at[i + 3] != "(") continue;
    const Launch launch{CalleeStart(at, open - 1), open, i, at.Closer(i + 3)};
    if (launch.callee >= 0 && launch.end < at.size()) return launch;
    break;
  }
  return std::nullopt;
}

// Whether this starts `[aicore]` or `[host, aicore]`.
bool IsDeviceAttribute(const Tokens& at, int64_t i) {
  const int64_t word = at[i + 1] == "host" && at[i + 2] == "," ? i + 3 : i + 1;
  // After a subscript comes punctuation; after the attribute, the rest of a declaration.
  return at[word] == "aicore" && at[word + 1] == "]" && (IsIdentifier(at[word + 2]) || at[word + 2] == "~");
}

class Rewriter {
 public:
  Rewriter(std::string_view text, LaunchStyle style) : text_(text), style_(style), tokens_(Tokenize(text)) {}

  Rewritten Run() && {
    for (int64_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view token = tokens_[i];
      if (token == "<") RewriteLaunch(i);
      if (token == "[" && IsDeviceAttribute(tokens_, i)) RewriteAttribute(i);
      result_.names_kernels |= token == kKernelMark;
      result_.has_device_code |= token == kKernelMark || token == kDeviceMark || token == kCoresMark;
    }
    result_.text = Apply();
    result_.preamble = FindPreamble(Head(), tokens_);
    result_.files = tokens_.Files();
    return std::move(result_);
  }

 private:
  struct Edit {
    std::string before;
    bool removes = false;
    std::string after;
  };

  void Remove(int64_t first, int64_t last) {
    for (int64_t i = first; i <= last; ++i) edits_[i].removes = true;
  }

  void RewriteAttribute(int64_t open) {
    Remove(open, tokens_.Closer(open));
    edits_[open].before += fmt::format(" {} ", kDeviceMark);
    result_.has_device_code = true;
  }

  void RewriteLaunch(int64_t open) {
    const std::optional<Launch> launch = LaunchAt(tokens_, open);
    if (!launch) return;
    result_.has_launches = true;
    std::string& start = edits_[launch->callee].before;
    start += fmt::format("(::pemsim::Configure({}), ", tokens_.Spelling(open + 3, launch->close));
    if (style_.converts_pointers) {
      const std::string call = tokens_.Spelling(launch->callee, open) + "(__pemsim_arguments...)";
      start += fmt::format(
          "::pemsim::Converting([&](auto&&... __pemsim_arguments) -> decltype({0}) {{ {0}; }})", call);
      Remove(launch->callee, open);
    }
    Remove(open, launch->close + 2);
    // A launch whose value is used gives a status.
    const std::string_view before = tokens_[launch->callee - 1];
    const bool gives_status = before == "(" || before == "=" || (before == "return" && style_.returns_status);
    edits_[launch->end].after += gives_status ? ", 0U)" : ")";
  }

  // The text before the first kernel and the first edit.
  std::string_view Head() const {
    const std::string_view head = text_.substr(0, text_.find(kKernelMark));
    if (edits_.empty()) return head;
    return head.substr(0, tokens_[edits_.begin()->first].begin() - text_.begin());
  }

  std::string Apply() const {
    std::string out;
    const char* copied = text_.begin();
    bool follows_removal = false;
    for (const auto& [index, edit] : edits_) {
      const std::string_view token = tokens_[index];
      const std::string_view gap(copied, token.begin());
      if (!(follows_removal && edit.removes && gap == " ")) out += gap;
      follows_removal = edit.removes && edit.after.empty();
      out += edit.before;
      if (edit.removes) {
        out.append(std::ranges::count(token, '\n'), '\n');
      } else {
        out += token;
      }
      out += edit.after;
      copied = token.end();
    }
    return out.append(copied, text_.end());
  }

  std::string_view text_;
  LaunchStyle style_;
  Tokens tokens_;
  std::map<int64_t, Edit> edits_;
  Rewritten result_;
};

}  // namespace

Rewritten RewriteLaunches(std::string preprocessed, const LaunchStyle& style) {
  Rewritten rewritten = Rewriter(preprocessed, style).Run();
  rewritten.original = std::move(preprocessed);
  return rewritten;
}

}  // namespace pemsim
