#include "toolkit/driver/launch_syntax.h"

#include <rapidcheck.h>

#include <algorithm>

#include "tests/support/checks.h"

namespace pemsim {
namespace {

std::string Text(const std::string& text) { return RewriteLaunches(text).text; }

TEST_CASE("a launch keeps its whole callee") {
  for (const std::string callee :
       {"k", "::ns::k", "k<a<b>, (c > d)>", "Outer<T>::template k<2>", "table[i]", "(*pointer)", "self->k"}) {
    CHECK(Text("if (x) " + callee + "<<<n >> 1, 0, f(a, b)>>>(g(), {1});") ==
          "if (x) (::pemsim::Configure(n >> 1, 0, f(a, b)), " + callee + "(g(), {1}));");
  }
  CHECK(Text("else ::k << <1>> > ();") == "else (::pemsim::Configure(1), ::k  ());");
}

TEST_CASE("what only looks like a launch is left alone") {
  for (const std::string text :
       {R"~(f("k<<<1>>>()", '<', R"x(k<<<1>>>()")x");)~", "friend O& operator<<<T>(O&, V<W<X<T>>>(&));",
        "x = table[aicore] + 1'000;", "k<<<1;"}) {
    CHECK(Text(text) == text);
    CHECK(RewriteLaunches(text).is_plain());
  }
}

TEST_CASE("the old attribute marks device code") {
  CHECK(Text("inline [host, aicore] void f();") == "inline  __pemsim_device  void f();");
}

TEST_CASE("line markers name the files that were read") {
  CHECK(RewriteLaunches("# 1 \"<built-in>\"\n# 2 \"a b/\\344\\270\\255.h\" 1\n#pragma x \"y\"\n").files ==
        std::set<std::string>{"a b/中.h"});
}

TEST_CASE("any run of tokens keeps its lines") {
  const auto piece = rc::gen::element<std::string>("k ", "<<<", ">>>", "<", ">", "(", ")", "{", "}", "[", "]",
                                                   "::", ",", ";", "\n", "aicore", "R\"(\n)\"");
  CHECK(rc::check([&] {
    std::string text;
    for (const std::string& one : *rc::gen::container<std::vector<std::string>>(piece)) text += one;
    RC_ASSERT(std::ranges::count(Text(text), '\n') == std::ranges::count(text, '\n'));
  }));
}

TEST_CASE("a preamble ends with the last system header before a kernel, and names no file that includes") {
  const std::string start = "# 1 \"a.asc\"\n\n# 1 \"own.h\" 1\n# 1 \"library.h\" 1 3\nint x;\n\n";
  const std::string rest =
      "# 2 \"own.h\" 2\n__pemsim_kernel void k();\n# 1 \"late.h\" 1 3\nint y;\n# 3 \"own.h\" 2\n";
  const Preamble preamble = RewriteLaunches(start + rest).preamble;
  CHECK(preamble.text == "# 1 \"library.h\" 3\nint x;\n");
  CHECK(preamble.length == start.size());
  CHECK(preamble.opening == "# 1 \"a.asc\"\n# 1 \"a.asc\" 1\n# 1 \"a.asc\" 1\n");
  CHECK(RewriteLaunches("# 1 \"a.asc\"\n#pragma GCC visibility push(hidden)\n" + start + rest)
            .preamble.text.empty());
}

}  // namespace
}  // namespace pemsim
