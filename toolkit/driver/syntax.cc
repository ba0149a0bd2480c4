#include "toolkit/driver/syntax.h"

#include <algorithm>
#include <initializer_list>

namespace pemsim {
namespace {

bool IsOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, token) != words.end();
}

int Nesting(std::string_view token) {
  if (IsOneOf(token, {"(", "[", "{"})) return 1;
  return IsOneOf(token, {")", "]", "}"}) ? -1 : 0;
}

int AngleNesting(std::string_view token) { return token == "<" ? 1 : token == ">" ? -1 : 0; }

// The next token at the same level of brackets.
int64_t Next(const Syntax& syntax, int64_t i) { return (Nesting(syntax[i]) > 0 ? syntax.Closer(i) : i) + 1; }

// The first token of the bracketed group or template argument list that ends at `i`; else `i` itself.
int64_t GroupStart(const Syntax& syntax, int64_t i) {
  const bool angles = syntax[i] == ">";
  int depth = 0;
  for (int angle_depth = 0; i >= 0; --i) {
    depth += Nesting(syntax[i]);
    if (angles && depth == 0) angle_depth += AngleNesting(syntax[i]);
    if (depth >= 0 && angle_depth >= 0) break;
  }
  return i;
}

bool IsName(std::string_view token) {
  return IsIdentifier(token) && !IsOneOf(token, {"return", "else", "do"});
}

// The first token of the expression, such as `::ns::kernel<T>` or `table[i]`, that ends at `last`.
int64_t CalleeStart(const Syntax& syntax, int64_t last) {
  int64_t first = last;
  while (true) {
    while (first >= 0 && IsOneOf(syntax[first], {">", "]"})) first = GroupStart(syntax, first) - 1;
    if (syntax[first] == ")") return GroupStart(syntax, first);
    if (syntax[first - 1] == "template") --first;
    if (!IsOneOf(syntax[first - 1], {"::", ".", "->"})) return first;
    first -= 2;
    if (!IsName(syntax[first]) && !IsOneOf(syntax[first], {">", "]"})) return first + 1;
  }
}

bool TakesParentheses(std::string_view token) {
  return IsOneOf(token, {"__attribute__", "__declspec", "decltype", "alignas", kCoresMark});
}

bool IsQualifier(std::string_view token) {
  return IsOneOf(token, {"const", "volatile", "struct", "class", "enum", "union", "typename", "__restrict",
                         "__restrict__", "__attribute__", "register", kWorkspaceMark});
}

bool IsBuiltinType(std::string_view token) {
  return IsOneOf(token, {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
                         "double", "_Float16", "__bf16"});
}

// A parameter's name is an identifier that follows a whole type.
void ReadParameters(const Syntax& syntax, int64_t open, KernelSyntax& kernel) {
  const int64_t close = syntax.Closer(open);
  bool has_type = false;
  bool done = syntax[open + 1] == "void" && close == open + 2;
  int angle_depth = 0;
  for (int64_t i = open + 1; i <= close; i = Next(syntax, i)) {
    const std::string_view token = syntax[i];
    if (!done) angle_depth += AngleNesting(token);
    if (angle_depth > 0) continue;
    if (token == kWorkspaceMark) kernel.workspace = kernel.parameters.size() - (done ? 1 : 0);
    const bool is_word = IsIdentifier(token) && !IsQualifier(token);
    const bool is_name = is_word && !IsBuiltinType(token) && !IsOneOf(syntax[i - 1], {"::", "template"}) &&
                         syntax[i + 1] != "::";
    if (!done && has_type && (is_name || IsOneOf(token, {",", ")", "=", "["}))) {
      kernel.parameters.push_back({i, is_name});
      done = true;
    }
    if (!done && token == ".") kernel.pack = kernel.parameters.size();
    has_type |= is_word;
    if (token == ",") has_type = done = false;
  }
}

int64_t DeclarationStart(const Syntax& syntax, int64_t i) {
  while (i > 0 && !IsOneOf(syntax[i - 1], {";", "{", "}"})) --i;
  return i;
}

std::string PlainName(const Syntax& syntax, int64_t mark, int64_t parameters) {
  for (int64_t i = DeclarationStart(syntax, mark); i < parameters; ++i) {
    if (IsOneOf(syntax[i], {"template", "static", "inline", "::"})) return "";
  }
  return std::string(syntax[parameters - 1]);
}

std::string DeclaredCores(const Syntax& syntax, int64_t mark, int64_t body) {
  for (int64_t i = DeclarationStart(syntax, mark); i < body; ++i) {
    if (syntax[i] == kCoresMark) return syntax.Spelling(i + 2, syntax.Closer(i + 1));
  }
  return "";
}

}  // namespace

int64_t Syntax::Closer(int64_t open) const {
  int depth = 0;
  for (int64_t i = open; i < size(); ++i) {
    depth += Nesting(tokens[i]);
    if (depth <= 0) return i;
  }
  return size();
}

std::string Syntax::Spelling(int64_t begin, int64_t end) const {
  std::string text;
  for (int64_t i = begin; i < std::min(end, size()); ++i) {
    if (i > begin && tokens[i - 1].end() != tokens[i].begin()) text += ' ';
    text += tokens[i];
  }
  std::ranges::replace(text, '\n', ' ');
  return text;
}

bool Syntax::IsDeviceAttribute(int64_t i) const {
  const Syntax& at = *this;
  const int64_t word = at[i + 1] == "host" && at[i + 2] == "," ? i + 3 : i + 1;
  // After a subscript comes punctuation; after the attribute, the rest of a declaration.
  return at[word] == "aicore" && at[word + 1] == "]" && (IsIdentifier(at[word + 2]) || at[word + 2] == "~");
}

bool Syntax::OpensLaunch(int64_t i) const {
  const Syntax& at = *this;
  return at[i] == "<" && at[i + 1] == "<" && at[i + 2] == "<" && at[i - 1] != "operator";
}

std::optional<LaunchSyntax> Syntax::LaunchAt(int64_t open) const {
  const Syntax& at = *this;
  for (int64_t i = open + 3; i < size() && at[i] != ";"; i = Next(at, i)) {
    if (at[i] != ">" || at[i + 1] != ">" || at[i + 2] != ">" || at[i + 3] != "(") continue;
    const LaunchSyntax launch{CalleeStart(at, open - 1), i, Closer(i + 3)};
    if (launch.callee >= 0 && launch.arguments_end < size()) return launch;
    break;
  }
  return std::nullopt;
}

std::optional<KernelSyntax> Syntax::KernelAt(int64_t mark) const {
  const Syntax& at = *this;
  KernelSyntax kernel;
  int64_t parameters = -1;
  int angle_depth = 0;
  for (kernel.body = mark; at[kernel.body] != "{" || angle_depth > 0; kernel.body = Next(at, kernel.body)) {
    const int64_t i = kernel.body;
    if (i >= size() || at[i] == ";") return std::nullopt;
    if (parameters >= 0) continue;
    angle_depth += AngleNesting(at[i]);
    if (at[i] == "(" && angle_depth == 0 && !TakesParentheses(at[i - 1])) parameters = i;
  }
  kernel.body_end = Closer(kernel.body);
  if (parameters < 0 || kernel.body_end == size()) return std::nullopt;
  ReadParameters(at, parameters, kernel);
  kernel.name = PlainName(at, mark, parameters);
  kernel.identifier = at[parameters - 1];
  kernel.is_template =
      std::count(tokens.begin() + DeclarationStart(at, mark), tokens.begin() + mark, "template") > 0;
  kernel.cores = DeclaredCores(at, mark, kernel.body);
  return kernel;
}

}  // namespace pemsim
