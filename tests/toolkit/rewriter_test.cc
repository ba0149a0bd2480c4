#include "toolkit/driver/rewriter.h"

#include <rapidcheck.h>

#include <algorithm>

#include "tests/support/checks.h"

namespace pemsim {
namespace {

std::string Device(const std::string& text) { return RewriteForDevice(text).text; }
std::string Host(const std::string& text) { return RewriteForHost(text, "B").text; }

TEST_CASE("a launch keeps its whole callee") {
  for (const std::string callee :
       {"k", "::ns::k", "k<a<b>, (c > d)>", "Outer<T>::template k<2>", "table[i]", "(*pointer)", "self->k"}) {
    CHECK(Device("if (x) " + callee + "<<<n >> 1, 0, f(a, b)>>>(g(), {1});") ==
          "if (x) (::pemsim::Configure(n >> 1, 0, f(a, b)), " + callee + "(g(), {1}));");
  }
  CHECK(Device("else ::k << <1>> > ();") == "else (::pemsim::Configure(1), ::k  ());");
}

TEST_CASE("what only looks like a launch is left alone") {
  for (const std::string text :
       {R"~(f("k<<<1>>>()", '<', R"x(k<<<1>>>()")x");)~", "friend O& operator<<<T>(O&, V<W<X<T>>>(&));",
        "x = table[aicore] + 1'000;", "k<<<1;"}) {
    CHECK_FALSE(RewriteForDevice(text).changed);
  }
}

TEST_CASE("the host's stub passes every parameter, naming those that have no name") {
  const auto passed = [](const std::string& parameters) {
    const std::string text =
        Host("__pemsim_kernel __pemsim_cores(0, 1) void k(" + parameters + ") { body(); }");
    const size_t start = text.find("__FUNCDNAME__") + 13;
    return text.substr(start, text.find(");", start) - start);
  };
  CHECK(passed("void").empty());
  CHECK(passed("uint8_t* __restrict x, const Tiling& t, float a[4], unsigned n = f(1, 2)") == ", x, t, a, n");
  CHECK(passed("uint8_t*, const Tiling, ns::Shape, unsigned int, struct S, Pair<A, B> = {}") ==
        ", __pemsim_0, __pemsim_1, __pemsim_2, __pemsim_3, __pemsim_4, __pemsim_5");
  CHECK(
      passed("typename Op::template Params<A, B> p, [[maybe_unused]] const ::S s __attribute__((unused))") ==
      ", p, s");
}

TEST_CASE("only kernels not declared as vector ones need the cube pass") {
  CHECK_FALSE(RewriteForHost("__pemsim_cores(0, 1) __pemsim_kernel void k() {}", "B").may_use_cube);
  CHECK(RewriteForHost("__pemsim_cores(0, 1) void f(); __pemsim_kernel void k() {}", "B").may_use_cube);
  CHECK_FALSE(RewriteForHost("__pemsim_kernel void k();", "B").has_kernels);
  CHECK(Device("inline [host, aicore] void f();") == "inline  void f();");
}

TEST_CASE("line markers name the files that were read") {
  CHECK(RewriteForDevice("# 1 \"<built-in>\"\n# 2 \"a b/\\344\\270\\255.h\" 1\n#pragma x \"y\"\n").files ==
        std::set<std::string>{"a b/中.h"});
}

TEST_CASE("any run of tokens keeps its lines") {
  const auto piece =
      rc::gen::element<std::string>("__pemsim_kernel ", "__pemsim_cores", "k ", "<<<", ">>>", "<", ">", "(",
                                    ")", "{", "}", "[", "]", "::", ",", ";", "\n", "aicore", "R\"(\n)\"");
  CHECK(rc::check([&] {
    std::string text;
    for (const std::string& one : *rc::gen::container<std::vector<std::string>>(piece)) text += one;
    RC_ASSERT(std::ranges::count(Host(text), '\n') == std::ranges::count(text, '\n'));
    RC_ASSERT(std::ranges::count(Device(text), '\n') == std::ranges::count(text, '\n'));
  }));
}

}  // namespace
}  // namespace pemsim
